# The game server kinds of Agones. Where Agones replaces or tolerates a value that
# breaks a limit here, lib/agones/mutation.rego says so, and a rule in the family agones warns of it.
kinds:
  agones.dev/v1: {Fleet: Fleet, GameServerSet: GameServerSet, GameServer: GameServer}

types:
  Fleet:
    apiVersion: string
    kind: string
    metadata: ObjectMeta
    spec: FleetSpec required
    status: any
  FleetSpec:
    replicas: int32 min=0
    scheduling: string enum=Packed,Distributed
    strategy: FleetStrategy
    allocationOverflow: MetadataPatch
    priorities: "[]FleetPriority"
    template: GameServerTemplate required
  FleetStrategy:
    type: string enum=Recreate,RollingUpdate
    rollingUpdate: FleetRollingUpdate
  FleetRollingUpdate:
    maxSurge: intorstring pointer
    maxUnavailable: intorstring pointer
  MetadataPatch:
    labels: map[string] as=Labels
    annotations: map[string] as=Annotations
  FleetPriority:
    type: string required enum=Counter,List
    key: string
    order: string pointer enum=Ascending,Descending

  GameServerSet:
    apiVersion: string
    kind: string
    metadata: ObjectMeta
    spec: GameServerSetSpec required
    status: any
  GameServerSetSpec:
    replicas: int32 required min=0
    scheduling: string enum=Packed,Distributed
    allocationOverflow: MetadataPatch
    priorities: "[]GameServerSetPriority"
    template: GameServerTemplate required
  GameServerSetPriority:
    type: string enum=Counter,List
    key: string
    order: string enum=Ascending,Descending
  GameServerTemplate:
    metadata: ObjectMeta
    spec: GameServerSpec required as=UnnamedGameContainer if=no-container-of-name

  GameServer:
    apiVersion: string
    kind: string
    metadata: ObjectMeta
    spec: GameServerSpec required as=UnnamedGameContainer if=no-container-of-name
    status: GameServerStatus
  GameServerStatus:
    state: string enum=PortAllocation,Creating,Starting,Scheduled,RequestReady,Ready,Shutdown,Error,Unhealthy,Reserved,Allocated
    ...: any
  GameServerSpec:
    container: string format=dns-label
    ports: "[]GameServerPort unique=name"
    health: Health
    scheduling: string enum=Packed,Distributed
    sdkServer: SdkServer
    players: Players
    counters: map[Counter] max_items=1000
    lists: map[List] max_items=1000
    eviction: Eviction
    immutableReplicas: int32 pointer min=1 max=1
    template: PodTemplateSpec required
  GameServerPort:
    name: string
    range: string
    portPolicy: string enum=Dynamic,Static,Passthrough,None
    protocol: string enum=UDP,TCP,TCPUDP
    container: string
    containerPort: int32 min=1 max=65535
    hostPort: int32 min=1 max=65535
  Health:
    disabled: boolean
    initialDelaySeconds: int32 min=1
    periodSeconds: int32 min=1
    failureThreshold: int32 min=1
  SdkServer:
    logLevel: string enum=Error,Info,Debug,Trace
    grpcPort: int32 min=1 max=65535
    httpPort: int32 min=1 max=65535
  Players:
    initialCapacity: int64 min=0
  Counter:
    count: int64 min=0
    capacity: int64 min=0
  List:
    capacity: int64 min=0 max=1000
    values: "[]string max_items=1000 unique=."
  Eviction:
    safe: string enum=Always,OnUpgrade,Never
