# The FleetAutoscaler of Agones. These limits hold for every block; the rules
# in the family autoscaler add those for the block that a policy's type selects.
kinds:
  autoscaling.agones.dev/v1: {FleetAutoscaler: FleetAutoscaler}

types:
  FleetAutoscaler:
    apiVersion: string
    kind: string
    metadata: ObjectMeta
    spec: FleetAutoscalerSpec required
    status: any
  FleetAutoscalerSpec:
    fleetName: 'string required max_length=63 pattern=^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$ ; a name of lower-case letters, digits and inner "-" and "."'
    policy: AutoscalerPolicy required
    sync: AutoscalerSync
  AutoscalerSync:
    type: string enum=FixedInterval
    fixedInterval: FixedInterval
  FixedInterval:
    seconds: int32 min=1

  # A chain may hold schedules, and neither may hold itself.
  AutoscalerPolicy:
    type: string required enum=Buffer,Webhook,Counter,List,Wasm,Schedule,Chain
    buffer: BufferPolicy
    webhook: AutoscalerEndpoint
    counter: CapacityPolicy
    list: CapacityPolicy
    wasm: WasmPolicy
    schedule: SchedulePolicy
    chain: "[]ChainEntry"
  ChainEntry:
    id: string
    type: string required enum=Buffer,Webhook,Counter,List,Wasm,Schedule
    buffer: BufferPolicy
    webhook: AutoscalerEndpoint
    counter: CapacityPolicy
    list: CapacityPolicy
    wasm: WasmPolicy
    schedule: SchedulePolicy
  ScheduledPolicy:
    type: string required enum=Buffer,Webhook,Counter,List,Wasm
    buffer: BufferPolicy
    webhook: AutoscalerEndpoint
    counter: CapacityPolicy
    list: CapacityPolicy
    wasm: WasmPolicy

  BufferPolicy:
    bufferSize: intorstring
    minReplicas: int32 min=0
    maxReplicas: int32 required min=1
  CapacityPolicy:
    key: string
    bufferSize: intorstring
    minCapacity: int64 min=0
    maxCapacity: int64 required min=1
  AutoscalerEndpoint:
    url: string pointer
    service: AutoscalerService
    caBundle: string format=base64
  AutoscalerService:
    name: string
    namespace: string
    path: string
    port: int32 pointer
  WasmPolicy:
    from: WasmSource required
    function: string
    config: map[string]
    hash: "string pattern=^[a-fA-F0-9]{64}$ ; a SHA-256 hash of 64 hexadecimal digits"
  WasmSource:
    url: AutoscalerEndpoint required

  # Agones writes a missing time back as null, which its own CRD refuses.
  SchedulePolicy:
    between: ScheduleWindow required
    activePeriod: ActivePeriod
    policy: ScheduledPolicy required
  ScheduleWindow:
    start: string required format=timestamp
    end: string required format=timestamp
  ActivePeriod:
    timezone: string
    startCron: string
    duration: string
