# Scenarios for TestRenderAndCheckAgreeWithArgoCD, on top of the files in argocd.txtar.
# "spec" is merged into the Application lobby. With "set", that is the template of an ApplicationSet.
scenarios:
  directory:
    spec: {source: {path: plain}}
  directory with recurse:
    spec: {source: {path: ./plain/, directory: {recurse: true}}}
  directory with include:
    spec: {source: {path: plain, directory: {recurse: true, include: "{*.json,extra/*}"}}}
  directory with exclude:
    spec: {source: {path: plain, directory: {recurse: true, exclude: "*/deep/*"}}}
  directory with a List:
    spec: {source: {path: plain}}
    files:
      plain/list.yaml: "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: listed}}]}"
  directory with a file to skip:
    spec: {source: {path: plain}}
    files:
      plain/skipped.yaml: |
        # +argocd:skip-file-rendering
        {apiVersion: v1, kind: ConfigMap, metadata: {name: skipped}}
  directory with YAML that is no object:
    spec: {source: {path: plain}}
    files: {plain/notes.yaml: "maps: [dust]"}
  directory with JSON that is no object:
    spec: {source: {path: plain}}
    files: {plain/maps.json: '{"maps": ["dust"]}'}
    refusal: "'Kind' is missing"
  directory that meets a kustomization:
    spec: {source: {path: base, directory: {recurse: true}}}
    files: {base/kustomization.yaml: "{apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization, resources: [web.yaml]}"}
    refusal: Kustomization
  directory that meets a template:
    spec: {source: {path: chart, directory: {recurse: true}}}
    refusal: Failed to unmarshal
  directory with a byte order mark:
    spec: {source: {path: plain}}
    files: {plain/marked.yaml: "\uFEFFapiVersion: v1\r\nkind: ConfigMap\r\nmetadata: {name: marked}\r\n"}
  directory at the top:
    spec: {source: {path: ., directory: {recurse: true, include: "plain/extra/*"}}}
  directory with one object twice:
    spec: {source: {path: plain}}
    files: {plain/zone.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: site}, data: {region: south}}"}
  directory with a namespace on a cluster-scoped object:
    spec: {source: {path: plain}}
    files: {plain/low.yaml: "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: low, namespace: games}, value: 1}"}
  directory with a bad label:
    spec: {source: {path: plain}}
    files: {plain/bad.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: bad, labels: {owner: live ops}}}"}
    refusal: Invalid value
  directory with a null annotation:
    spec: {source: {path: plain}}
    files: {plain/bad.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: bad, annotations: {owner: null}}}"}
    refusal: annotations
  directory without a destination namespace:
    spec: {source: {path: plain}, destination: {namespace: null}}
    refusal: Namespace for
  destination with a name and a server:
    spec: {source: {path: plain}, destination: {server: "https://kubernetes.default.svc"}}
    refusal: both name and server
  path that is absolute:
    spec: {source: {path: /plain}}
    refusal: absolute
  path that is missing:
    spec: {source: {path: plian}}
    refusal: path does not exist
  path that is not given:
    spec: {source: {targetRevision: HEAD}}
    refusal: are required
  options that are empty:
    spec: {source: {path: chart, kustomize: {}, directory: {recurse: false}}}
  options for two tools:
    spec: {source: {path: chart, helm: {releaseName: arena}, directory: {recurse: true}}}
    refusal: multiple application sources

  hook:
    spec: {source: {path: plain}}
    files: {plain/hook.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: seed, annotations: {argocd.argoproj.io/hook: PreSync}}}"}
  hook that is skipped:
    spec: {source: {path: plain}}
    files: {plain/hook.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: Seed, annotations: {argocd.argoproj.io/hook: Skip}}}"}
  hook that is a test of Helm:
    spec: {source: {path: chart}}
    files: {chart/templates/test.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: probe, annotations: {helm.sh/hook: test}}}"}
  generateName without a hook:
    spec: {source: {path: plain}}
    files: {plain/seed.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {generateName: seed-}}"}
    refusal: cannot use generate name

  server-side apply of a large object:
    spec: {source: {path: chart}, syncPolicy: {syncOptions: [ServerSideApply=true]}}
    files: &large
      chart/templates/large.yaml: |
        {apiVersion: v1, kind: ConfigMap, metadata: {name: large}, data: {map: {{ repeat 270000 "x" }} }}
  client-side apply of a large object:
    spec: {source: {path: chart}}
    files: *large
    refusal: Too long
  client-side apply of a large CRD:
    spec: {source: {path: chart}}
    files:
      chart/crds/arena.yaml: |
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: arenas.games.example}
        spec:
          group: games.example
          scope: Namespaced
          names: {kind: Arena, plural: arenas}
          versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, description: <x repeated 270000 times>}}}]
    refusal: Too long
  client-side apply of a repeated variable:
    spec: {source: {path: plain}}
    files: &repeated
      plain/pod.yaml: |
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers:
          - {name: web, image: "web:1.0", env: [{name: MODE, value: a}, {name: MODE, value: b}]}
  server-side apply of a repeated variable:
    spec: {source: {path: plain}, syncPolicy: {syncOptions: [ServerSideApply=true]}}
    files: *repeated
    refusal: duplicate entries
  server-side apply with force:
    spec: {source: {path: plain}, syncPolicy: {syncOptions: [ServerSideApply=true]}}
    files:
      plain/forced.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: forced, annotations: {argocd.argoproj.io/sync-options: Force=true}}}"
    refusal: --force
  managed namespace:
    spec: {source: {path: plain}, syncPolicy: {syncOptions: [CreateNamespace=true], managedNamespaceMetadata: {labels: {owner: ops}}}}
  managed namespace with a bad label:
    spec: {source: {path: plain}, syncPolicy: {syncOptions: [CreateNamespace=true], managedNamespaceMetadata: {labels: {owner: live ops}}}}
    refusal: Invalid value

  kustomize:
    spec: {source: {path: overlay}}
  kustomize with names:
    spec: {source: {path: overlay, kustomize: {namePrefix: eu-, nameSuffix: -v2, namespace: arena}}}
  kustomize with images:
    spec: {source: {path: overlay, kustomize: {images: ["web:2.0", "registry.example/proxy=mirror.example/proxy"]}}}
  kustomize with a star in an image:
    spec: {source: {path: overlay, kustomize: {images: ["web=*:2.0"]}}}
  kustomize with labels, replicas, a patch and a component:
    spec:
      source:
        path: overlay
        kustomize:
          commonLabels: {app.kubernetes.io/part-of: $ARGOCD_APP_NAME}
          replicas: [{name: web, count: 3}]
          components: [../components/debug]
          patches: [{target: {kind: Deployment}, patch: "- {op: add, path: /spec/paused, value: true}"}]
  kustomize with an annotation that exists:
    spec: {source: {path: overlay, kustomize: {commonAnnotations: {owner: games}}}}
    refusal: already in kustomization
  kustomize with a forced annotation:
    spec: {source: {path: overlay, kustomize: {commonAnnotations: {owner: games}, forceCommonAnnotations: true}}}
  kustomize with a label that exists:
    spec: {source: {path: overlay, kustomize: {commonLabels: {owner: games}}}}
    files: {overlay/kustomization.yaml: "{resources: [../base], commonLabels: {owner: ops}}"}
    refusal: already in kustomization
  kustomize with replicas for no workload:
    spec: {source: {path: overlay, kustomize: {replicas: [{name: api, count: 2}]}}}
    refusal: does not match
  kustomize with a missing component:
    spec: {source: {path: overlay, kustomize: {components: [../components/trace]}}}
    refusal: components/trace
  kustomize with a file outside its directory:
    spec: {source: {path: outside}}
    files:
      outside/kustomization.yaml: "resources: [../plain/site.yaml]"
      argocd/settings.yaml: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: argocd-cm, namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}}
    refusal: is not in or below
  kustomize without the load restrictor:
    spec: {source: {path: outside}}
    files:
      outside/kustomization.yaml: "resources: [../plain/site.yaml]"
      argocd/settings.yaml: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: argocd-cm, namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}}
        data: {kustomize.buildOptions: --load-restrictor LoadRestrictionsNone}
  kustomize with a chart:
    spec: {source: {path: .}}
    files:
      kustomization.yaml: &inflated "{helmGlobals: {chartHome: .}, helmCharts: [{name: chart, releaseName: arena, namespace: games}]}"
      argocd/settings.yaml: &enableHelm |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: argocd-cm, namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}}
        data: {kustomize.buildOptions: --enable-helm}
  kustomize with a chart and without enable-helm:
    spec: {source: {path: .}}
    files:
      kustomization.yaml: *inflated
      argocd/settings.yaml: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: argocd-cm, namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}}
    refusal: --enable-helm

  chart:
    spec: {source: {path: chart}}
  chart with every layer of values:
    spec:
      source:
        path: chart
        helm:
          releaseName: arena
          valueFiles: [values-eu.yaml, ../envs/us/values.yaml]
          values: "slots: 5"
          valuesObject: {limits: {rooms: 30}}
          parameters: [{name: "maps[1]", value: "a,b"}, {name: slots, value: "6", forceString: true}]
  chart with a file parameter:
    spec: {source: {path: chart, helm: {fileParameters: [{name: motd, path: ../envs/motd.txt}]}}}
  chart with a missing file parameter:
    spec: {source: {path: chart, helm: {fileParameters: [{name: motd, path: motd.txt}]}}}
    refusal: motd.txt
  chart with a pattern for values:
    spec: {source: {path: chart, helm: {valueFiles: [/envs/*/values.yaml]}}}
  chart with a missing file of values:
    spec: {source: {path: chart, helm: {valueFiles: [values-asia.yaml]}}}
    refusal: values-asia.yaml
  chart with a bad parameter:
    spec: {source: {path: chart, helm: {parameters: [{name: region, value: north west}]}}}
    refusal: Invalid value
  chart with a long release name:
    spec: {source: {path: chart, helm: {releaseName: the-lobby-of-every-ranked-season-in-the-north-of-europe}}}
    refusal: release name
  chart that needs lookup:
    spec: {source: {path: chart}}
    files:
      chart/templates/copy.yaml: |
        {apiVersion: v1, kind: ConfigMap, metadata: {name: copy}, data: {{ (lookup "v1" "ConfigMap" "games" "site").data | required "no site" | toJson }} }
    refusal: no site
  chart with a parameter in braces:
    spec: {source: {path: chart, helm: {parameters: [{name: motd, value: "{{motd}}"}]}}}
    refusal: failed parsing --set
  chart with values that break its schema:
    spec: {source: {path: chart, helm: {valuesObject: {slots: many}}}}
    files: &schema {chart/values.schema.json: '{"properties": {"slots": {"type": "integer"}}}'}
    refusal: schema
  chart with its schema skipped:
    spec: {source: {path: chart, helm: {valuesObject: {slots: many}, skipSchemaValidation: true}}}
    files: *schema
  chart with capabilities:
    spec: {source: {path: chart, helm: {apiVersions: [games.example/v2]}}}
    files:
      chart/templates/facts.yaml: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: facts}
        data:
          release: {{ .Release.Service }} {{ .Release.Revision }} {{ .Release.IsInstall }} {{ .Release.IsUpgrade }}
          ladders: has {{ .Capabilities.APIVersions.Has "games.example/v2" }}
  chart with one object twice:
    spec: {source: {path: chart}}
    files:
      chart/templates/twice.yaml: |
        # The first.
        {apiVersion: v1, kind: ConfigMap, metadata: {name: twice}, data: {copy: first}}
        ---
        {apiVersion: v1, kind: ConfigMap, metadata: {name: twice}, data: {copy: second}}
  chart with a version of Kubernetes:
    spec: {source: {path: chart, helm: {kubeVersion: v1.29.3-eks-1}}}
    files:
      chart/templates/facts.yaml: &facts |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: facts}
        data:
          kubernetes: {{ .Capabilities.KubeVersion.Version }} {{ .Capabilities.APIVersions.Has "games.example/v2" }}
  chart that refuses its version of Kubernetes:
    spec: {source: {path: chart, helm: {kubeVersion: 1.29.3}}}
    files: {chart/Chart.yaml: "{apiVersion: v2, name: site, version: 1.0.0, kubeVersion: '>=1.30.0'}"}
    refusal: kubeVersion
  chart with a word as its version of Kubernetes:
    spec: {source: {path: chart, helm: {kubeVersion: latest}}}
    refusal: could not parse
  chart of a kustomization with capabilities:
    spec: {source: {path: ., kustomize: {kubeVersion: 1.29.3, apiVersions: [games.example/v2]}}}
    files:
      kustomization.yaml: "{helmGlobals: {chartHome: .}, helmCharts: [{name: chart, releaseName: arena, namespace: games}]}"
      chart/templates/facts.yaml: *facts
      argocd/settings.yaml: *enableHelm
  chart of a kustomization with capabilities of its own:
    spec: {source: {path: ., kustomize: {kubeVersion: 1.29.3, apiVersions: [games.example/v2]}}}
    files:
      kustomization.yaml: "{helmGlobals: {chartHome: .}, helmCharts: [{name: chart, releaseName: arena, namespace: games, kubeVersion: 1.28.0, apiVersions: [a.example/v1]}]}"
      chart/templates/facts.yaml: *facts
      argocd/settings.yaml: *enableHelm
  chart with a CRD and a cluster-scoped resource:
    spec: {source: {path: chart}}
    files:
      chart/templates/ladder.yaml: "{apiVersion: games.example/v1, kind: Ladder, metadata: {name: ranked}}"
      chart/crds/ladder.yaml: |
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: ladders.games.example}
        spec:
          group: games.example
          scope: Cluster
          names: {kind: Ladder, plural: ladders}
          versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
  chart with a bad CRD:
    spec: {source: {path: chart}}
    files: &badCRD
      chart/crds/league.yaml: |
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: league}
        spec:
          group: games.example
          scope: Namespaced
          names: {kind: League, plural: leagues}
          versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
    refusal: must be spec.names.plural
  chart with a bad CRD that is skipped:
    spec: {source: {path: chart, helm: {skipCrds: true}}}
    files: *badCRD
  chart with hooks of Helm:
    spec: {source: {path: chart}}
    files:
      chart/templates/hooks.yaml: |
        {{- range list "pre-install" "post-upgrade" "pre-rollback" }}
        ---
        {apiVersion: v1, kind: ConfigMap, metadata: {name: {{ . }}, annotations: {helm.sh/hook: {{ . }} }}}
        {{- end }}
  chart with a dependency by path:
    spec: {source: {path: umbrella}}
    files:
      umbrella/Chart.yaml: "{apiVersion: v2, name: umbrella, version: 1.0.0, dependencies: [{name: site, version: 1.0.0, repository: 'file://../chart'}]}"
      umbrella/values.yaml: "site: {region: south}"

  several sources:
    spec:
      sources:
      - {repoURL: &url "https://git.example/studio/ops.git", path: plain}
      - {repoURL: *url, path: overlay}
      - {repoURL: *url, path: chart, helm: {valueFiles: [$ops/envs/eu/values.yaml]}}
      - {repoURL: *url, ref: ops}
  several sources with one object:
    spec:
      sources:
      - {repoURL: *url, path: chart, helm: {valuesObject: {region: north west}}}
      - {repoURL: *url, path: chart}
  several sources with an unknown ref:
    spec:
      sources:
      - {repoURL: *url, path: chart, helm: {valueFiles: [$values/envs/eu/values.yaml]}}
      - {repoURL: *url, ref: ops}
    refusal: $values

  source file for a chart:
    spec: {source: {path: chart, helm: {releaseName: arena, parameters: [{name: region, value: north west}]}}}
    files:
      chart/.argocd-source.yaml: "helm: {parameters: [{name: slots, value: '7'}], valueFiles: [values-eu.yaml]}"
      chart/.argocd-source-lobby.yaml: "helm: {parameters: [{name: slots, value: '9'}]}"
      chart/.argocd-source-other.yaml: "helm: {releaseName: other}"
  source file for a kustomization:
    spec: {source: {path: overlay, kustomize: {nameSuffix: -v2}}}
    files: {overlay/.argocd-source.yaml: "kustomize: {images: ['web=registry.example/web:2.1']}"}
  source file with a null:
    spec: {source: {path: chart, helm: {valueFiles: [values-eu.yaml]}}}
    files: {chart/.argocd-source.yaml: "helm: {valueFiles: null}"}
  source file with a bad value:
    spec: {source: {path: chart}}
    files: {chart/.argocd-source.yaml: "helm: {parameters: [{name: region, value: north west}]}"}
    refusal: Invalid value

  chart of Applications:
    spec: {source: {path: apps, helm: {valuesObject: {region: south}}}, destination: {namespace: argocd}}
    files: &apps
      apps/Chart.yaml: "{apiVersion: v2, name: apps, version: 1.0.0}"
      apps/values.yaml: "{region: north, depth: 2}"
      apps/templates/apps.yaml: |
        apiVersion: argoproj.io/v1alpha1
        kind: Application
        metadata:
          name: level-{{ .Values.depth }}
        spec:
          project: default
          destination: {name: in-cluster, namespace: argocd}
          source:
            repoURL: https://git.example/studio/ops.git
            path: {{ if gt (int .Values.depth) 1 }}apps{{ else }}chart{{ end }}
            helm:
              valuesObject: {region: {{ .Values.region }}, depth: {{ sub .Values.depth 1 }} }
  chart of Applications with a bad value:
    spec: {source: {path: apps, helm: {valuesObject: {region: north west}}}, destination: {namespace: argocd}}
    files: *apps
    refusal: Invalid value

  list generator:
    spec: {source: {path: chart, helm: {valueFiles: ["/envs/{{env}}/values.yaml"], valuesObject: {slots: "{{ env }}"}}}}
    set:
      generators: [&list {list: {elements: [{env: eu}, {env: us}]}}]
      template: {metadata: {name: "lobby-{{ env }}"}}
  list generator with a bad element:
    spec: {source: {path: chart, helm: {valuesObject: {region: "{{.region}}"}}}}
    set:
      goTemplate: true
      generators: [{list: {elements: [{env: eu, region: west}, {env: us, region: east coast}]}}]
      template: &byEnv {metadata: {name: "lobby-{{.env}}"}}
    refusal: Invalid value
  list generator with a missing key:
    spec: {source: {path: chart, helm: {valuesObject: {region: "{{.region}}"}}}}
    set: {goTemplate: true, goTemplateOptions: [missingkey=error], generators: [*list], template: *byEnv}
    refusal: no entry for key
  list generator with one name twice:
    spec: {source: {path: chart}}
    set: {generators: [*list], template: {metadata: {name: lobby}}}
    refusal: duplicate name
  template patch that removes a field:
    spec: {source: {path: chart, helm: {valuesObject: {region: north west}}}}
    set: {goTemplate: true, generators: [*list], template: *byEnv, templatePatch: "spec: {source: {helm: {valuesObject: null}}}"}
  template patch of the wrong type:
    spec: {source: {path: chart}}
    set: {goTemplate: true, generators: [*list], template: *byEnv, templatePatch: "spec: {source: {helm: {valueFiles: values-eu.yaml}}}"}
    refusal: cannot unmarshal
  git directories generator:
    spec: {source: {path: chart, helm: {valuesObject: {path: "{{path}} {{path[0]}} {{path.basenameNormalized}}"}}}}
    set:
      generators: [{git: {repoURL: *url, revision: HEAD, directories: [{path: envs/*}, {path: envs/us, exclude: true}]}}]
      template: {metadata: {name: "lobby-{{path.basenameNormalized}}"}}
    files: {envs/South_Asia/README.md: Planned., envs/.hidden/README.md: Unused.}
  git files generator:
    spec: {source: {path: chart, helm: {values: "{{ toJson . }}"}}}
    set:
      goTemplate: true
      generators: [&files {git: {repoURL: *url, revision: HEAD, files: [{path: envs/*/config.json}]}}]
      template: *byEnv
  git files generator with flat parameters:
    spec: {source: {path: chart, helm: {valuesObject: {all: "{{cluster.region}} {{cluster.slots}} {{maps.0}} {{path}} {{path.filename}}"}}}}
    set: {generators: [*files], template: {metadata: {name: "lobby-{{env}}"}}}
  git files generator with a list in a file:
    spec: {source: {path: chart, helm: {valuesObject: {region: "{{.env}}"}}}}
    set: {goTemplate: true, generators: [*files], template: *byEnv}
    files: {envs/asia/east/config.json: '[{"env": "jp"}, {"env": "kr"}]'}
  git files generator with YAML and an empty file:
    spec: {source: {path: chart, helm: {values: "{{ toJson . }}"}}}
    set:
      goTemplate: true
      generators: [{git: {repoURL: *url, revision: HEAD, files: [{path: envs/*/values.yaml}]}}]
      template: {metadata: {name: "lobby-{{.path.basename}}"}}
    files: {envs/asia/values.yaml: ""}
  git files generator with a bad value:
    spec: {source: {path: chart, helm: {valuesObject: {region: "{{.cluster.region}}"}}}}
    set: {goTemplate: true, generators: [*files], template: *byEnv}
    files: {envs/asia/config.json: '{"env": "asia", "cluster": {"region": "far east"}}'}
    refusal: Invalid value
  clusters generator:
    spec: {source: {path: chart, helm: {values: "{{ toJson . }}"}}, destination: {name: null, server: "{{.server}}"}}
    set:
      goTemplate: true
      generators: [&clusters {clusters: {selector: {matchLabels: {games: "true"}}}}]
      template: &byName {metadata: {name: "lobby-{{.name}}"}}
  clusters generator without a selector:
    spec: {source: {path: chart, helm: {valuesObject: {all: "{{server}} {{metadata.labels.tier}} {{values.stage}}"}}}}
    set:
      generators: [{clusters: {values: {stage: "at-{{name}}"}}}]
      template: {metadata: {name: "lobby-{{nameNormalized}}"}}
  clusters generator with a bad value:
    spec: {source: {path: chart, helm: {valuesObject: {region: "{{.metadata.annotations.motd}}"}}}}
    set: {goTemplate: true, generators: [*clusters], template: *byName}
    refusal: Invalid value
  clusters generator with a flat list:
    spec: {source: {path: chart, helm: {values: "{{ toJson . }}"}}}
    set:
      goTemplate: true
      generators: [{clusters: {flatList: true, selector: {matchExpressions: [{key: tier, operator: In, values: [live]}]}}}]
      template: {metadata: {name: lobby}}
  matrix generator:
    spec: {source: {path: chart, helm: {values: "{{ toJson . }}"}}}
    set:
      goTemplate: true
      generators: [{matrix: {generators: [*list, {list: {elements: [{mode: ranked, env: any}, {mode: "casual-{{.env}}"}]}}]}}]
      template: {metadata: {name: "{{.mode}}-{{.env}}"}}
  matrix generator of clusters and their files:
    spec: {source: {path: chart, helm: {valuesObject: {region: "{{.cluster.region}}"}}}}
    set:
      goTemplate: true
      generators: [{matrix: {generators: [*clusters, {git: {repoURL: *url, revision: HEAD, files: [{path: "envs/{{.name}}/config.json"}]}}]}}]
      template: *byName
  matrix generator with keys that clash:
    spec: {source: {path: chart}}
    set:
      generators: [{matrix: {generators: [*list, {list: {elements: [{env: asia}]}}]}}]
      template: {metadata: {name: "lobby-{{env}}"}}
    refusal: duplicate key
  merge generator:
    spec: {source: {path: chart, helm: {values: "{{ toJson . }}"}}}
    set:
      goTemplate: true
      generators: [{merge: {mergeKeys: [env], generators: [*files, {list: {elements: [{env: us, cluster: {slots: 1}}, {env: asia}]}}]}}]
      template: *byEnv
  merge generator with flat parameters:
    spec: {source: {path: chart, helm: {valuesObject: {region: "{{values.region}}"}}}}
    set:
      generators:
      - merge:
          mergeKeys: [server]
          generators:
          - clusters: {values: {region: any}}
          - clusters: {selector: {matchLabels: {tier: live}}, values: {region: "{{metadata.labels.region}}"}}
      template: {metadata: {name: "lobby-{{name}}"}}
  merge generator inside a matrix:
    spec: {source: {path: chart, helm: {values: "{{ toJson . }}"}}}
    set:
      goTemplate: true
      generators:
      - matrix:
          generators:
          - merge: {mergeKeys: [env], generators: [*list, {list: {elements: [{env: us, region: east}]}}]}
          - {list: {elements: [{mode: ranked}, {mode: casual}]}, selector: {matchLabels: {mode: ranked}}}
      template: *byEnv
  merge generator with a key twice:
    spec: {source: {path: chart}}
    set:
      goTemplate: true
      generators: [{merge: {mergeKeys: [env], generators: [*list, {list: {elements: [{env: us, slots: "1"}, {env: us, slots: "2"}]}}]}}]
      template: *byEnv
    refusal: not unique

choices:
  directory:
  - [{spec: {source: {path: plain}}}, {spec: {source: {path: plain/extra/..}}}]
  - [{spec: {source: {directory: {recurse: true}}}}]
  - [{spec: {source: {directory: {recurse: true, include: "*.yaml"}}}}, {spec: {source: {directory: {include: "{site,account}.*"}}}}]
  - [{spec: {source: {directory: {exclude: "extra/**"}}}}, {spec: {source: {directory: {exclude: "*m[ao]*"}}}}]
  - - files: {plain/extra/bad.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: Bad}}"}
    - files: {plain/extra/empty.yaml: "# Nothing yet.\n---\n"}
    - files: {plain/.hidden/site.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: hidden}}"}
    - files: {plain/LOUD.YAML: "{apiVersion: v1, kind: ConfigMap, metadata: {name: loud}}"}
  - &syncOptions
    - spec: {syncPolicy: {syncOptions: [ServerSideApply=true]}}
    - spec: {syncPolicy: {syncOptions: [CreateNamespace=true]}, destination: {namespace: arena}}
    - spec: {destination: {name: null, server: "https://kubernetes.default.svc"}}
  kustomize:
  - [{spec: {source: {path: overlay}}}, {spec: {source: {path: base}}}]
  - [{spec: {source: {kustomize: {namePrefix: eu-}}}}, {spec: {source: {kustomize: {nameSuffix: "-2"}}}}, {spec: {source: {kustomize: {namespace: arena}}}}]
  - - spec: {source: {kustomize: {images: ["web:2.0"]}}}
    - spec: {source: {kustomize: {images: ["web=*:2.0"]}}}
    - spec: {source: {kustomize: {images: ["web=mirror.example:5000/web:*"]}}}
    - spec: {source: {kustomize: {images: ["web=mirror.example/web", "registry.example/proxy:$ARGOCD_APP_NAME"]}}}
    - spec: {source: {kustomize: {images: ["web@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"]}}}
  - [{spec: {source: {kustomize: {replicas: [{name: web, count: 3}]}}}}, {spec: {source: {kustomize: {replicas: [{name: web, count: "0"}]}}}}]
  - [{spec: {source: {kustomize: {commonLabels: {tier: "1"}}}}}, {spec: {source: {kustomize: {commonLabels: {app: $ARGOCD_APP_NAME}}}}}]
  - - spec: {source: {kustomize: {labelWithoutSelector: true}}}
    - spec: {source: {kustomize: {labelWithoutSelector: true, labelIncludeTemplates: true}}}
  - - spec: {source: {kustomize: {commonAnnotations: {owner: games}}}}
    - spec: {source: {kustomize: {commonAnnotations: {docs: "https://docs.example/${ARGOCD_APP_NAME}"}}}}
  - [{spec: {source: {kustomize: {forceCommonAnnotations: true}}}}, {spec: {source: {kustomize: {commonAnnotationsEnvsubst: true}}}}]
  - - spec: {source: {kustomize: {components: [../components/debug]}}}
    - spec: {source: {kustomize: {components: [../components/debug, ../components/trace], ignoreMissingComponents: true}}}
  - - spec: {source: {kustomize: {patches: [{target: {kind: Deployment}, patch: "- {op: replace, path: /spec/replicas, value: 5}"}]}}}
    - spec: {source: {kustomize: {patches: [{patch: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {paused: true}}"}]}}}
  - *syncOptions
  chart:
  - [{spec: {source: {path: chart}}}]
  - - spec: {source: {helm: {valueFiles: [values-eu.yaml, /envs/us/values.yaml]}}}
    - spec: {source: {helm: {valueFiles: [../envs/us/values.yaml, values.yaml]}}}
    - spec: {source: {helm: {valueFiles: [values-$ARGOCD_APP_NAME.yaml, values-eu.yaml], ignoreMissingValueFiles: true}}}
  - [{spec: {source: {helm: {values: "{slots: 1000, region: south}"}}}}, {spec: {source: {helm: {values: "{limits: null, region: far south}"}}}}]
  - [{spec: {source: {helm: {valuesObject: {slots: 1.5, maps: []}}}}}, {spec: {source: {helm: {valuesObject: {limits: {rooms: 12345678901}}}}}}]
  - - spec: {source: {helm: {parameters: [{name: slots, value: "1000000"}, {name: region, value: $ARGOCD_APP_NAMESPACE}]}}}
    - spec: {source: {helm: {parameters: [{name: slots, value: "007", forceString: true}, {name: slots, value: "true"}]}}}
    - spec: {source: {helm: {parameters: [{name: maps, value: "{mill,dust}"}, {name: 'a\.b', value: "x,y=z"}]}}}
    - spec: {source: {helm: {parameters: [{name: limits.rooms, value: "null"}, {name: price, value: $$5}]}}}
  - [{spec: {source: {helm: {fileParameters: [{name: slots, path: /envs/motd.txt}]}}}}]
  - [{spec: {source: {helm: {releaseName: arena}}}}, {spec: {source: {helm: {namespace: arena}}}}]
  - - files: {chart/.argocd-source.yaml: "helm: {parameters: [{name: region, value: west}]}"}
    - files: {chart/.argocd-source-lobby.yaml: "helm: {valueFiles: null, valuesObject: {maps: [mill]}}"}
  - *syncOptions
  # Each generator gives the parameter env. The chart prints all the parameters.
  set:
  - - set: {goTemplate: true, template: *byEnv, generators: [*list]}
      spec: &everyParameter {source: {path: chart, helm: {values: "{{ toJson . }}"}}}
  - - set: {generators: [*files]}
    - set: {generators: [{git: {repoURL: *url, revision: main, pathParamPrefix: at, values: {dir: "{{.at.path.basename}}"}, files: [{path: "envs/**/*.json"}]}}]}
    - set: {generators: [{git: {repoURL: *url, revision: HEAD, files: [{path: envs/*/config.json}, {path: envs/eu/*, exclude: true}]}}]}
    - set: {generators: [{list: {elements: [], elementsYaml: "[{env: eu, slots: 1000}, {env: us, maps: [mill]}]"}}]}
    - set: {generators: [{<<: *list, selector: {matchExpressions: [{key: env, operator: NotIn, values: [us]}]}}]}
    - set: {generators: [{matrix: {generators: [*files, {clusters: {selector: {matchLabels: {tier: live}}}}]}}]}
    - set: {generators: [{matrix: {generators: [*list, {git: {repoURL: *url, revision: HEAD, directories: [{path: "envs/{{.env}}"}]}}]}}]}
    - set: {generators: [{merge: {mergeKeys: [env], generators: [*list, *files, {list: {elements: [{env: eu, maps: [mill]}]}}]}}]}
    - set: {generators: [{merge: {mergeKeys: [name], generators: [*clusters, {list: {elements: [{name: eu, env: one}, {name: us, env: two}]}}]}}]}
    - set: {generators: [*list, {list: {elements: [{env: asia}], template: {metadata: {}, spec: {project: default, destination: {namespace: far}}}}}]}
  - [{set: {goTemplateOptions: [missingkey=error]}}]
  - - spec: {source: {helm: {releaseName: "{{ .env | upper | normalize }}"}}}
    - spec: {source: {helm: {namespace: "chart-{{ .env }}"}}}
    - spec: {source: {helm: {parameters: [{name: region, value: '{{ dig "cluster" "region" "none" . }}'}]}}}
    - spec: {destination: {namespace: "games-{{ .env }}"}}
  - - set: {templatePatch: "{{ if eq .env \"eu\" }}spec: {source: {helm: {valueFiles: [values-eu.yaml]}}}{{ else }}{}{{ end }}"}
    - set: {templatePatch: "spec: {source: {helm: {parameters: [{name: slots, value: '{{ len .env }}'}]}}}"}
  - *syncOptions
