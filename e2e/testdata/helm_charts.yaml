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
  - [{spec: {helmCharts: {valuesMerge: merge}}}, {spec: {helmCharts: {valuesMerge: replace}}}, {spec: {helmCharts: {valuesMerge: override}}}]
  - [{spec: {helmCharts: {skipTests: true}}}, {spec: {helmCharts: {skipHooks: true}}}, {spec: {helmCharts: {includeCRDs: true}}}]
  - [{spec: {helmCharts: {namespace: arena}}}, {spec: {helmCharts: {apiVersions: [games.example/v1]}}}]
  - [{spec: {namespace: games}}, {spec: {nameSuffix: "-2"}}, {spec: {patches: [*mend]}}]
