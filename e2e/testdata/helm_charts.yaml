# Scenarios for TestRenderAndCheckAgreeWithKustomizeAndHelm, on top of the files in helm_charts.txtar.
# "spec" is app/kustomization.yaml, with its one entry of helmCharts as an object.
scenarios:
  defaults: {}
  every layer of values:
    spec: {helmCharts: {valuesFile: eu.yaml, valuesInline: {region: south, slots: 8}, additionalValuesFiles: [us.yaml]}}
  inline values that give way:
    spec: {helmCharts: {valuesInline: {region: south, mode: ranked}, valuesMerge: merge}}
  inline values that replace the file:
    spec: {helmCharts: {valuesFile: eu.yaml, valuesInline: {slots: 8}, valuesMerge: replace}}
  null among inline values:
    spec: {helmCharts: {valuesFile: eu.yaml, valuesInline: {region: null, slots: null, limits: {rooms: null}}}}
  null in a file that inline values give way to:
    spec: {helmCharts: {valuesFile: us.yaml, valuesInline: {slots: null, limits: {players: 5}}, valuesMerge: merge}}
  version of Kubernetes:
    spec: {helmCharts: {kubeVersion: "1.29"}}
    files:
      app/charts/site/templates/facts.yaml: |
        {apiVersion: v1, kind: ConfigMap, metadata: {name: facts}, data: {kubernetes: {{ .Capabilities.KubeVersion.Version }} }}
  bad CRD that is left out:
    files: &badCRD
      app/charts/site/crds/league.yaml: "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: league}, spec: {}}"
  bad CRD that is included:
    spec: {helmCharts: {includeCRDs: true}}
    files: *badCRD
    refusal: is invalid
  CRDs without hooks:
    spec: {helmCharts: {includeCRDs: true, skipHooks: true}}
  another chart home:
    spec: {helmGlobals: {chartHome: mine}}
    files:
      app/mine/site/Chart.yaml: "{apiVersion: v2, name: site, version: 2.0.0}"
      app/mine/site/values.yaml: "{}"
      app/mine/site/templates/site.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: other}}"
  transformers:
    spec: {namespace: games, namePrefix: eu-, labels: [{pairs: {owner: ops}}]}
  bad value:
    spec: {helmCharts: {valuesInline: {region: north west}}}
    refusal: Invalid value
  bad value that a patch mends:
    spec:
      helmCharts: {valuesInline: {region: north west}}
      patches: [&mend {target: {name: .*-site}, patch: "- {op: replace, path: /metadata/labels/region, value: mended}"}]
  missing file of values:
    spec: {helmCharts: {valuesFile: asia.yaml}}
    refusal: asia.yaml
  missing chart:
    spec: {helmCharts: {name: stie}}
    refusal: no repo specified
  template that fails:
    files: {app/charts/site/templates/check.yaml: '{{ if eq .Values.region "eu" }}{{ fail "eu is closed" }}{{ end }}'}
    spec: {helmCharts: {valuesFile: eu.yaml}}
    refusal: eu is closed

choices:
  chart:
  - [{}]
  - [{spec: {helmCharts: {valuesFile: eu.yaml}}}, {spec: {helmCharts: {valuesFile: us.yaml}}}]
  - [{spec: {helmCharts: {additionalValuesFiles: [us.yaml]}}}, {spec: {helmCharts: {additionalValuesFiles: [us.yaml, eu.yaml]}}}]
  - - spec: {helmCharts: {valuesInline: {region: far south}}}
    - spec: {helmCharts: {valuesInline: {slots: 1000, limits: {rooms: 30}}}}
    - spec: {helmCharts: {valuesInline: {maps: []}}}
    - spec: {helmCharts: {valuesInline: {maps: null, limits: {rooms: null}}}}
  - [{spec: {helmCharts: {valuesMerge: merge}}}, {spec: {helmCharts: {valuesMerge: replace}}}, {spec: {helmCharts: {valuesMerge: override}}}]
  - [{spec: {helmCharts: {skipTests: true}}}, {spec: {helmCharts: {skipHooks: true}}}, {spec: {helmCharts: {includeCRDs: true}}}]
  - [{spec: {helmCharts: {namespace: arena}}}, {spec: {helmCharts: {apiVersions: [games.example/v1]}}}]
  - [{spec: {namespace: games}}, {spec: {nameSuffix: "-2"}}, {spec: {patches: [*mend]}}]
