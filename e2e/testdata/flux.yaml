# Scenarios for TestRenderAndCheckAgreeWithFlux, on top of the files in flux.txtar.
# "spec" is merged into the Kustomization lobby.
scenarios:
  directory:
    spec: {path: ./plain}
  directory with a kustomization below it:
    spec: {path: ./plain}
    files:
      plain/extra/kustomization.yaml: "{namePrefix: extra-, resources: [maps.yaml]}"
      plain/extra/unlisted.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: unlisted, namespace: games}}"
  directory with YAML that is no object:
    spec: {path: ./plain}
    files: {plain/notes.yaml: "maps: [dust]"}
    refusal: notes.yaml
  directory with one object twice:
    spec: {path: ./plain}
    files: {plain/copy.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: site, namespace: games}}"}
    refusal: already registered
  directory with a file that the artifact leaves out:
    spec: {path: ./plain}
    files: {plain/.sops.yaml: "creation_rules: []", plain/.github/labels.yaml: "- name: bug"}
  ignored file that is no object:
    spec: {path: ./plain}
    files: {.sourceignore: "notes.yaml\nextra/", plain/notes.yaml: "maps: [dust]"}
  ignored base:
    spec: {path: ./overlay}
    files: {.sourceignore: "/*\n!/overlay/\n!/clusters/"}
    refusal: base
  ignore pattern that replaces the defaults:
    spec: {path: ./plain}
    files: {.sourceignore: "*.md", plain/.sops.yaml: "creation_rules: []"}
    refusal: .sops.yaml
  path that is missing:
    spec: {path: ./plian}
    refusal: plian
  misspelt field:
    spec: {path: ./plain, targetNamspace: games}
    refusal: unknown field

  kustomization:
    spec: {path: ./overlay}
  kustomization with every option:
    spec:
      path: ./overlay
      targetNamespace: arena
      namePrefix: eu-
      nameSuffix: -v2
      images: [{name: web, newName: mirror.example/web, newTag: "2.0"}]
      components: [../components/debug]
      patches: [{target: {kind: Deployment}, patch: "- {op: add, path: /spec/paused, value: true}"}]
  kustomization with a file outside its directory:
    spec: {path: ./outside}
    files: {outside/kustomization.yaml: "resources: [../plain/site.yaml]"}
  kustomization with a number as a tag:
    spec: {path: ./overlay}
    files: {overlay/kustomization.yaml: "{resources: [../base], namespace: games, images: [{name: web, newTag: 20310}]}"}
  kustomization with a chart:
    spec: {path: ./app, targetNamespace: games}
    files:
      app/kustomization.yaml: "helmCharts: [{name: site, releaseName: site}]"
      app/charts/site/Chart.yaml: "{apiVersion: v2, name: site, version: 1.0.0}"
      app/charts/site/values.yaml: "{}"
      app/charts/site/templates/site.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: site}}"
    refusal: --enable-helm
  kustomization with an image that the artifact leaves out:
    spec: {path: ./app, targetNamespace: games}
    files: {app/kustomization.yaml: "configMapGenerator: [{name: logo, files: [logo.png]}]", app/logo.png: PNG}
    refusal: logo.png
  component that is missing:
    spec: {path: ./overlay, components: [../components/trace]}
    refusal: components/trace
  patch without its object:
    spec: {path: ./overlay, patches: [{patch: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: api}, spec: {paused: true}}"}]}
    refusal: api

  object without a namespace:
    spec: {path: ./base}
    refusal: namespace not specified
  object with a target namespace:
    spec: {path: ./base, targetNamespace: games}
  object with a bad label:
    spec: {path: ./plain}
    files: {plain/bad.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: bad, namespace: games, labels: {owner: live ops}}}"}
    refusal: Invalid value
  object with a repeated port:
    spec: {path: ./plain}
    files:
      plain/pod.yaml: |
        apiVersion: v1
        kind: Pod
        metadata: {name: web, namespace: games}
        spec:
          containers:
          - {name: web, image: "web:1.0", ports: [{name: http, containerPort: 80}, {name: metrics, containerPort: 80}]}
    refusal: duplicate entries
  object that is too large for client-side apply:
    spec: {path: ./plain}
    files: {plain/large.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: large, namespace: games}, data: {map: <x repeated 270000 times>}}"}
  common metadata:
    spec: {path: ./plain, commonMetadata: {labels: {owner: games}, annotations: {motd: Welcome}}}

  variables:
    spec:
      path: ./plain
      postBuild: {substitute: {ZONE: east}, substituteFrom: [&defaults {kind: ConfigMap, name: defaults}, &europe {kind: ConfigMap, name: europe}]}
    files: &uses
      plain/uses.yaml: |
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: uses
          namespace: games
          labels: {region: "${REGION}"}
        data:
          host: lobby.${ZONE:=central}.example
          motd: ${MOTD:=none}
          slots: ${SLOTS:=2} players
  variable that is a bad label:
    spec: {path: ./plain, postBuild: {substitute: {REGION: far north}}}
    files: *uses
    refusal: Invalid value
  variable that becomes a number:
    spec: {path: ./plain, postBuild: {substituteFrom: [*defaults]}}
    files: {plain/uses.yaml: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: uses, namespace: games}\ndata:\n  slots: \"${SLOTS}\""}
    refusal: expected string
  variable without a value under strict substitution:
    spec: {path: ./plain, postBuild: {substitute: {REGION: north}}}
    files:
      plain/uses.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: uses, namespace: games}, data: {host: 'lobby.${ZONE}'}}"
      clusters/flux.yaml: |
        apiVersion: fluxcd.controlplane.io/v1
        kind: FluxInstance
        metadata: {name: flux, namespace: flux-system}
        spec: {distribution: {version: 2.9.x, registry: ghcr.io/fluxcd}}
      clusters/root.yaml: |
        apiVersion: kustomize.toolkit.fluxcd.io/v1
        kind: Kustomization
        metadata: {name: flux-system, namespace: flux-system}
        spec: {interval: 10m, prune: true, path: ./clusters, sourceRef: {kind: GitRepository, name: flux-system}}
    refusal: ZONE
  variable without postBuild:
    spec: {path: ./plain}
    files: *uses
    refusal: Invalid value

choices:
  kustomization:
  - [{spec: {path: ./overlay}}, {spec: {path: overlay/}}, {spec: {path: ./base}}]
  - &namespaces [{spec: {targetNamespace: arena}}]
  - &names [{spec: {namePrefix: eu-}}, {spec: {nameSuffix: "-2"}}, {spec: {namePrefix: "${REGION:=any}-", postBuild: {substitute: {SLOTS: "8"}}}}]
  # An entry for web has a name and a version: Flux 2.8 replaces the overlay's entry, and later versions merge the two.
  - - spec: {images: [{name: web, newName: mirror.example/web, newTag: "2.0"}]}
    - spec: {images: [{name: registry.example/web, newTag: "2.1"}]}
    - spec: {images: [{name: web, newName: web, digest: "sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}]}
  - &components
    - spec: {components: [../components/debug]}
    - spec: {components: [../components/trace, ../components/debug], ignoreMissingComponents: true}
  - - spec: {patches: [{target: {kind: Deployment}, patch: "- {op: replace, path: /spec/replicas, value: 5}"}]}
    - spec: {patches: [{target: {kind: Deployment}, patch: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: any}, spec: {paused: true}}"}]}
    - spec: {patches: [{target: {kind: Deployment}, patch: "- {op: replace, path: /spec/replicas, value: '${SLOTS:=2}'}"}]}
  - &variables
    - spec: {postBuild: {substitute: {REGION: south, ZONE: east}}}
    - spec: {postBuild: {substitute: {REGION: south, SLOTS: "-1"}}}
  - &references
    - spec: {postBuild: {substituteFrom: [*defaults, *europe]}}
    - spec: {postBuild: {substituteFrom: [*europe, *defaults]}}
  - &metadata
    - spec: {commonMetadata: {labels: {owner: games}}}
    - spec: {commonMetadata: {annotations: {owner: games}}}
  directory:
  - [{spec: {path: ./plain}}, {spec: {path: ./plain}, files: *uses}]
  - *namespaces
  - *names
  - *components
  - - files: {plain/extra/kustomization.yml: "{nameSuffix: -extra, resources: [maps.yaml, ../../overlay]}"}
    - files: {plain/extra/empty.yaml: "# Nothing yet.\n---\n"}
    - files: {plain/.hidden/site.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: hidden, namespace: games}}"}
    - files: {plain/list.yaml: "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: listed}}]}"}
  - - spec: {patches: [{target: {labelSelector: owner=ops}, patch: "- {op: add, path: /data/mode, value: ranked}"}]}
    - spec: {patches: [{target: {name: maps}, patch: "{$patch: delete, apiVersion: v1, kind: ConfigMap, metadata: {name: maps}}"}]}
  - [{files: {.sourceignore: "*.yml"}}, {files: {.sourceignore: "/plain/*/\n!/plain/.hidden/"}}]
  - *variables
  - *references
  - *metadata
