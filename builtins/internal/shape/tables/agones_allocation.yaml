# Allocations in Agones. A GameServerAllocation has no CRD, so its limits are those of Agones' handler.
kinds:
  allocation.agones.dev/v1: {GameServerAllocation: GameServerAllocation}
  multicluster.agones.dev/v1: {GameServerAllocationPolicy: GameServerAllocationPolicy}

types:
  GameServerAllocation:
    apiVersion: string
    kind: string
    metadata: ObjectMeta
    spec: AllocationSpec
    status: any
  AllocationSpec:
    scheduling: string enum=Packed,Distributed
    selectors: "[]GameServerSelector"
    required: GameServerSelector
    preferred: "[]GameServerSelector"
    priorities: "[]AllocationPriority"
    metadata: MetadataPatch
    counters: map[CounterAction]
    lists: map[ListAction]
    multiClusterSetting: MultiClusterSetting
  GameServerSelector:
    matchLabels: map[string] as=Labels
    matchExpressions: "[]LabelSelectorRequirement"
    gameServerState: string pointer enum=Ready,Allocated
    counters: map[CounterSelector]
    lists: map[ListSelector]
    players: PlayerSelector
  CounterSelector:
    minCount: int64 min=0
    maxCount: int64 min=0
    minAvailable: int64 min=0
    maxAvailable: int64 min=0
  ListSelector:
    containsValue: string
    minAvailable: int64 min=0
    maxAvailable: int64 min=0
  PlayerSelector:
    minAvailable: int64
    maxAvailable: int64
  AllocationPriority:
    type: string required enum=Counter,List
    key: string required
    order: string enum=Ascending,Descending
  CounterAction:
    action: string pointer
    amount: int64 pointer min=0
    capacity: int64 pointer min=0
  ListAction:
    addValues: "[]string"
    deleteValues: "[]string"
    capacity: int64 pointer min=0
  MultiClusterSetting:
    enabled: boolean
    policySelector: LabelSelector

  GameServerAllocationPolicy:
    apiVersion: string
    kind: string
    metadata: ObjectMeta
    spec: AllocationPolicySpec
  AllocationPolicySpec:
    priority: int32 required min=0
    weight: int64 required min=0
    connectionInfo: ClusterConnection
  ClusterConnection:
    namespace: string required
    clusterName: string
    secretName: string
    allocationEndpoints: "[]string min_items=1"
    serverCa: string format=base64
