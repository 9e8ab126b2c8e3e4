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
agones:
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
  match:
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
