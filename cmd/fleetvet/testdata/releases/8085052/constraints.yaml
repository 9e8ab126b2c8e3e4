---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: FleetvetCore
metadata:
  labels:
    app.kubernetes.io/managed-by: fleetvet
  name: fleetvet-core-deny
spec:
  enforcementAction: deny
  match:
    excludedNamespaces:
    - sandbox-*
    kinds:
    - apiGroups:
      - '*'
      kinds:
      - Fleet
      - GameServer
    labelSelector:
      matchExpressions:
      - key: tier
        operator: NotIn
        values:
        - test
      matchLabels:
        team: arena
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - test
    namespaces:
    - games
    - '*-live'
  parameters:
    rules:
    - metadata/finalizers
    - metadata/kinds
    - metadata/names
    - metadata/owners
    - metadata/selectors
    - numbers/large-integers
    - numbers/overflow
    - numbers/overflow-in-total
    - numbers/rounded-on-apply
    - schema/required
    - schema/types
    - schema/unknown-fields
    - schema/unknown-kinds
    - schema/values
    - workload/config-data
    - workload/disruption-budget
    - workload/restart-policy
    - workload/schedule
    - workload/secret-types
    - workload/selector
    - workload/service-ports
    - workload/strategy
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: FleetvetCore
metadata:
  labels:
    app.kubernetes.io/managed-by: fleetvet
  name: fleetvet-core-warn
spec:
  enforcementAction: warn
  match:
    excludedNamespaces:
    - sandbox-*
    kinds:
    - apiGroups:
      - '*'
      kinds:
      - Fleet
      - GameServer
    labelSelector:
      matchExpressions:
      - key: tier
        operator: NotIn
        values:
        - test
      matchLabels:
        team: arena
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - test
    namespaces:
    - games
    - '*-live'
  parameters:
    rules:
    - metadata/annotations
    - metadata/deprecated-apis
    - metadata/derived-names
    - metadata/nulls
    - metadata/unvalidated
    - numbers/count-above-capacity
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: FleetvetCore
metadata:
  labels:
    app.kubernetes.io/managed-by: fleetvet
  name: fleetvet-core-dryrun
spec:
  enforcementAction: dryrun
  match:
    excludedNamespaces:
    - sandbox-*
    kinds:
    - apiGroups:
      - '*'
      kinds:
      - Fleet
      - GameServer
    labelSelector:
      matchExpressions:
      - key: tier
        operator: NotIn
        values:
        - test
      matchLabels:
        team: arena
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - test
    namespaces:
    - games
    - '*-live'
  parameters:
    rules:
    - metadata/labels
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: FleetvetPod
metadata:
  labels:
    app.kubernetes.io/managed-by: fleetvet
  name: fleetvet-pod-deny
spec:
  enforcementAction: deny
  match:
    excludedNamespaces:
    - sandbox-*
    kinds:
    - apiGroups:
      - '*'
      kinds:
      - Fleet
      - GameServer
    labelSelector:
      matchExpressions:
      - key: tier
        operator: NotIn
        values:
        - test
      matchLabels:
        team: arena
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - test
    namespaces:
    - games
    - '*-live'
  parameters:
    rules:
    - pod/agones-clashes
    - pod/agones-nulls
    - pod/agones-schema
    - pod/annotations
    - pod/classes
    - pod/containers
    - pod/dns
    - pod/downward-api
    - pod/embedded
    - pod/env
    - pod/host-ports
    - pod/mounts
    - pod/os
    - pod/probes
    - pod/recent-fields
    - pod/resource-claims
    - pod/resources
    - pod/scheduling
    - pod/security
    - pod/service-account
    - pod/shared-resources
    - pod/storage-drivers
    - pod/tolerations
    - pod/volume-claims
    - pod/volumes
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: FleetvetPod
metadata:
  labels:
    app.kubernetes.io/managed-by: fleetvet
  name: fleetvet-pod-warn
spec:
  enforcementAction: warn
  match:
    excludedNamespaces:
    - sandbox-*
    kinds:
    - apiGroups:
      - '*'
      kinds:
      - Fleet
      - GameServer
    labelSelector:
      matchExpressions:
      - key: tier
        operator: NotIn
        values:
        - test
      matchLabels:
        team: arena
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - test
    namespaces:
    - games
    - '*-live'
  parameters:
    rules:
    - pod/agones-overwrites
    - pod/altered-fields
    - pod/file-modes
    - pod/repeated-env
    - pod/units
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: FleetvetPod
metadata:
  labels:
    app.kubernetes.io/managed-by: fleetvet
  name: fleetvet-pod-dryrun
spec:
  enforcementAction: dryrun
  match:
    excludedNamespaces:
    - sandbox-*
    kinds:
    - apiGroups:
      - '*'
      kinds:
      - Fleet
      - GameServer
    labelSelector:
      matchExpressions:
      - key: tier
        operator: NotIn
        values:
        - test
      matchLabels:
        team: arena
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - test
    namespaces:
    - games
    - '*-live'
  parameters:
    rules: []
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: FleetvetAgones
metadata:
  labels:
    app.kubernetes.io/managed-by: fleetvet
  name: fleetvet-agones-deny
spec:
  enforcementAction: deny
  match:
    excludedNamespaces:
    - sandbox-*
    kinds:
    - apiGroups:
      - '*'
      kinds:
      - Fleet
      - GameServer
    labelSelector:
      matchExpressions:
      - key: tier
        operator: NotIn
        values:
        - test
      matchLabels:
        team: arena
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - test
    namespaces:
    - games
    - '*-live'
  parameters:
    rules:
    - agones/annotation-headroom
    - agones/autopilot
    - agones/development-servers
    - agones/feature-gates
    - agones/game-container
    - agones/port-ranges
    - agones/ports
    - agones/recent-fields
    - agones/rolling-update
    - agones/template-metadata
    - allocation/actions
    - allocation/feature-gates
    - allocation/selector-bounds
    - autoscaler/buffer
    - autoscaler/ca-bundle
    - autoscaler/chain-ids
    - autoscaler/cron
    - autoscaler/endpoint
    - autoscaler/feature-gates
    - autoscaler/policy-block
    - autoscaler/schedule
    - autoscaler/time-zone
    - autoscaler/url
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: FleetvetAgones
metadata:
  labels:
    app.kubernetes.io/managed-by: fleetvet
  name: fleetvet-agones-warn
spec:
  enforcementAction: warn
  match:
    excludedNamespaces:
    - sandbox-*
    kinds:
    - apiGroups:
      - '*'
      kinds:
      - Fleet
      - GameServer
    labelSelector:
      matchExpressions:
      - key: tier
        operator: NotIn
        values:
        - test
      matchLabels:
        team: arena
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - test
    namespaces:
    - games
    - '*-live'
  parameters:
    rules:
    - agones/empty-entries
    - agones/list-capacity
    - agones/no-host-port
    - agones/no-pod
    - agones/overwritten
    - agones/port-names
    - agones/priority-keys
    - agones/reserved-metadata
    - agones/sidecar-ports
    - agones/sidecar-token
    - allocation/ignored-selectors
    - allocation/remote-cluster
    - autoscaler/missing-key
    - autoscaler/never-active
    - autoscaler/overwritten
    - autoscaler/scheduled-buffer
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: FleetvetAgones
metadata:
  labels:
    app.kubernetes.io/managed-by: fleetvet
  name: fleetvet-agones-dryrun
spec:
  enforcementAction: dryrun
  match:
    excludedNamespaces:
    - sandbox-*
    kinds:
    - apiGroups:
      - '*'
      kinds:
      - Fleet
      - GameServer
    labelSelector:
      matchExpressions:
      - key: tier
        operator: NotIn
        values:
        - test
      matchLabels:
        team: arena
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - test
    namespaces:
    - games
    - '*-live'
  parameters:
    rules: []
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: FleetvetCluster
metadata:
  labels:
    app.kubernetes.io/managed-by: fleetvet
  name: fleetvet-cluster-deny
spec:
  enforcementAction: deny
  match:
    excludedNamespaces:
    - sandbox-*
    kinds:
    - apiGroups:
      - '*'
      kinds:
      - Fleet
      - GameServer
    labelSelector:
      matchExpressions:
      - key: tier
        operator: NotIn
        values:
        - test
      matchLabels:
        team: arena
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - test
    namespaces:
    - games
    - '*-live'
  parameters:
    rules:
    - admission/pod-security-labels
    - admission/policies
    - admission/webhooks
    - admission/wildcards
    - apiserver/api-services
    - apiserver/flow-control
    - batch/completion
    - batch/policies
    - hpa/metrics
    - hpa/scaling
    - network/endpoints
    - network/ingress
    - network/policies
    - network/service-addresses
    - network/service-types
    - quota/limit-ranges
    - quota/resource-quotas
    - rbac/bindings
    - rbac/rules
    - scheduling/devices
    - scheduling/priority-classes
    - scheduling/taints
    - storage/classes
    - storage/volumes
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: FleetvetCluster
metadata:
  labels:
    app.kubernetes.io/managed-by: fleetvet
  name: fleetvet-cluster-warn
spec:
  enforcementAction: warn
  match:
    excludedNamespaces:
    - sandbox-*
    kinds:
    - apiGroups:
      - '*'
      kinds:
      - Fleet
      - GameServer
    labelSelector:
      matchExpressions:
      - key: tier
        operator: NotIn
        values:
        - test
      matchLabels:
        team: arena
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - test
    namespaces:
    - games
    - '*-live'
  parameters:
    rules:
    - network/node-port-range
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: FleetvetCluster
metadata:
  labels:
    app.kubernetes.io/managed-by: fleetvet
  name: fleetvet-cluster-dryrun
spec:
  enforcementAction: dryrun
  match:
    excludedNamespaces:
    - sandbox-*
    kinds:
    - apiGroups:
      - '*'
      kinds:
      - Fleet
      - GameServer
    labelSelector:
      matchExpressions:
      - key: tier
        operator: NotIn
        values:
        - test
      matchLabels:
        team: arena
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - test
    namespaces:
    - games
    - '*-live'
  parameters:
    rules: []
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: FleetvetHouse
metadata:
  labels:
    app.kubernetes.io/managed-by: fleetvet
  name: fleetvet-house-deny
spec:
  enforcementAction: deny
  match:
    excludedNamespaces:
    - sandbox-*
    kinds:
    - apiGroups:
      - '*'
      kinds:
      - Fleet
      - GameServer
    labelSelector:
      matchExpressions:
      - key: tier
        operator: NotIn
        values:
        - test
      matchLabels:
        team: arena
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - test
    namespaces:
    - games
    - '*-live'
  parameters:
    allowedRegistries:
    - registry.example/games
    counterCapacity:
      max: "9007199254740991"
      min: "1"
    replicas:
      max: 500
      min: 1
    requiredLabels:
      team: ""
      tier: gold|silver
    requiredRequests:
    - cpu
    - memory
    rules: []
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: FleetvetHouse
metadata:
  labels:
    app.kubernetes.io/managed-by: fleetvet
  name: fleetvet-house-deny-2
spec:
  enforcementAction: deny
  match:
    excludedNamespaces:
    - sandbox-*
    kinds:
    - apiGroups:
      - '*'
      kinds:
      - Fleet
      - GameServer
    labelSelector:
      matchExpressions:
      - key: tier
        operator: NotIn
        values:
        - test
      matchLabels:
        team: arena
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - test
    namespaces:
    - games
  parameters:
    allowedRegistries:
    - registry.example/games
    counterCapacity:
      max: "9007199254740991"
      min: "1"
    replicas:
      max: 500
      min: 1
    requiredLabels:
      team: ""
      tier: gold|silver
    requiredRequests:
    - cpu
    - memory
    rules:
    - house/counter-capacity
    - house/replicas
    - house/requests
    - house/required-labels
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: FleetvetHouse
metadata:
  labels:
    app.kubernetes.io/managed-by: fleetvet
  name: fleetvet-house-warn
spec:
  enforcementAction: warn
  match:
    excludedNamespaces:
    - sandbox-*
    kinds:
    - apiGroups:
      - '*'
      kinds:
      - Fleet
      - GameServer
    labelSelector:
      matchExpressions:
      - key: tier
        operator: NotIn
        values:
        - test
      matchLabels:
        team: arena
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - test
    namespaces:
    - games
    - '*-live'
  parameters:
    allowedRegistries:
    - registry.example/games
    counterCapacity:
      max: "9007199254740991"
      min: "1"
    replicas:
      max: 500
      min: 1
    requiredLabels:
      team: ""
      tier: gold|silver
    requiredRequests:
    - cpu
    - memory
    rules:
    - house/counter-capacity
    - house/replicas
    - house/requests
    - house/required-labels
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: FleetvetHouse
metadata:
  labels:
    app.kubernetes.io/managed-by: fleetvet
  name: fleetvet-house-warn-2
spec:
  enforcementAction: warn
  match:
    excludedNamespaces:
    - sandbox-*
    kinds:
    - apiGroups:
      - '*'
      kinds:
      - Fleet
    labelSelector:
      matchExpressions:
      - key: tier
        operator: NotIn
        values:
        - test
      matchLabels:
        team: arena
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - test
    namespaces:
    - games
    - '*-live'
  parameters:
    allowedRegistries:
    - registry.example/games
    counterCapacity:
      max: "9007199254740991"
      min: "1"
    replicas:
      max: 500
      min: 1
    requiredLabels:
      team: ""
      tier: gold|silver
    requiredRequests:
    - cpu
    - memory
    rules:
    - house/registries
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: FleetvetHouse
metadata:
  labels:
    app.kubernetes.io/managed-by: fleetvet
  name: fleetvet-house-dryrun
spec:
  enforcementAction: dryrun
  match:
    excludedNamespaces:
    - sandbox-*
    kinds:
    - apiGroups:
      - '*'
      kinds:
      - Fleet
      - GameServer
    labelSelector:
      matchExpressions:
      - key: tier
        operator: NotIn
        values:
        - test
      matchLabels:
        team: arena
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - test
    namespaces:
    - games
    - '*-live'
  parameters:
    allowedRegistries:
    - registry.example/games
    counterCapacity:
      max: "9007199254740991"
      min: "1"
    replicas:
      max: 500
      min: 1
    requiredLabels:
      team: ""
      tier: gold|silver
    requiredRequests:
    - cpu
    - memory
    rules: []
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: FleetvetOwn
metadata:
  labels:
    app.kubernetes.io/managed-by: fleetvet
  name: fleetvet-own-deny
spec:
  enforcementAction: deny
  match:
    excludedNamespaces:
    - sandbox-*
    kinds:
    - apiGroups:
      - '*'
      kinds:
      - Fleet
      - GameServer
    labelSelector:
      matchExpressions:
      - key: tier
        operator: NotIn
        values:
        - test
      matchLabels:
        team: arena
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - test
    namespaces:
    - games
    - '*-live'
  parameters:
    rules: []
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: FleetvetOwn
metadata:
  labels:
    app.kubernetes.io/managed-by: fleetvet
  name: fleetvet-own-warn
spec:
  enforcementAction: warn
  match:
    excludedNamespaces:
    - sandbox-*
    kinds:
    - apiGroups:
      - '*'
      kinds:
      - Fleet
      - GameServer
    labelSelector:
      matchExpressions:
      - key: tier
        operator: NotIn
        values:
        - test
      matchLabels:
        team: arena
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - test
    namespaces:
    - games
    - '*-live'
  parameters:
    rules: []
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: FleetvetOwn
metadata:
  labels:
    app.kubernetes.io/managed-by: fleetvet
  name: fleetvet-own-dryrun
spec:
  enforcementAction: dryrun
  match:
    excludedNamespaces:
    - sandbox-*
    kinds:
    - apiGroups:
      - '*'
      kinds:
      - Fleet
      - GameServer
    labelSelector:
      matchExpressions:
      - key: tier
        operator: NotIn
        values:
        - test
      matchLabels:
        team: arena
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - test
    namespaces:
    - games
    - '*-live'
  parameters:
    rules:
    - studio/pinned-images
