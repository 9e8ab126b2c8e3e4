version: 1
rules:
  numbers/large-integers: error
  metadata/annotations: warning
  across: off
ignore:
- vendor/
- "*.tmpl.yaml"
- clusters/*/flux-system
- "**/generated"
cluster: [cluster]
schemaLocations: ["schemas/{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json"]
charts:
- path: lobby
  environments:
  - name: eu
    releaseName: hall
    namespace: games
    valueFiles: [eu.yaml]
    values: {region: west+}
    apiVersions: [monitoring.coreos.com/v1]
policies:
  paths: [studio]
  data: [limits.yaml]
  namespaces: [studio]
  regoVersion: v1
  builtinErrors: strict
waivers:
- {rule: studio/pinned-images, kind: Pod, namespace: games, name: old-*, field: "spec.containers[*].image", until: 2999-12-31, reason: It has no other tag.}
- {rule: metadata, paths: [legacy/], reason: It is on its way out.}
kubernetes:
  version: "1.33"
agones:
  version: "1.57"
  cloudProduct: generic
  featureGates:
    AutopilotPassthroughPort: true
    CountsAndLists: true
    DisableResyncOnSDKServer: true
    Example: false
    FleetAutoscaleRequestMetaData: true
    GKEAutopilotExtendedDurationPods: true
    PlayerAllocationFilter: true
    PlayerTracking: true
    PortPolicyNone: true
    PortRanges: true
    ProcessorAllocator: true
    RollingUpdateFix: true
    ScheduledAutoscaler: true
    SidecarContainers: true
    WasmAutoscaler: true
  portRanges:
    default: [7000, 8000]
    voice: [9000, 9500]
house:
  requiredLabels:
    team:
    tier: gold|silver
  replicas: {min: 1, max: 500}
  counterCapacity: {min: 1, max: 9007199254740991}
  allowedRegistries: [registry.example/games]
  requiredRequests: [cpu, memory]
admission:
  enforcement: deny
  existing: warn
  exempt: {users: [break-glass], groups: ["system:masters"]}
  match:
    namespaceSelector:
      matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [test]}
    kinds: [Fleet, GameServer]
    namespaces: [games, "*-live"]
    excludedNamespaces: [sandbox-*]
    labelSelector:
      matchLabels: {team: arena}
      matchExpressions:
      - {key: tier, operator: NotIn, values: [test]}
  rules:
    metadata/labels: dryrun
    house/registries: {enforcement: warn, match: {kinds: [Fleet]}}
    house:
    - enforcement: warn
    - enforcement: deny
      match:
        namespaces: [games]
  policies: dryrun
  agones:
    exempt: true
    serviceAccount: agones-system/agones-controller
