# The kinds of KUDO 0.19.
kinds:
  kudo.dev/v1beta1: {Instance: Instance, Operator: Operator, OperatorVersion: OperatorVersion}

types:
  Instance:
    apiVersion: string
    kind: string
    metadata: ObjectMeta
    spec: InstanceSpec
    status: any
  InstanceSpec:
    operatorVersion: KudoReference
    parameters: map[string]
    planExecution: KudoPlanExecution
  KudoPlanExecution:
    planName: string
    status: string
    uid: string
  KudoReference:
    apiVersion: string
    fieldPath: string
    kind: string
    name: string
    namespace: string
    resourceVersion: string
    uid: string

  Operator:
    apiVersion: string
    kind: string
    metadata: ObjectMeta
    spec: OperatorSpec
    status: any
  OperatorSpec:
    description: string
    kubernetesVersion: string
    kudoVersion: string
    maintainers: "[]KudoMaintainer"
    namespaceManifest: string
    url: string
  KudoMaintainer:
    email: string
    name: string

  OperatorVersion:
    apiVersion: string
    kind: string
    metadata: ObjectMeta
    spec: OperatorVersionSpec
    status: any
  OperatorVersionSpec:
    appVersion: string
    connectionString: string
    operator: KudoReference
    parameters: "[]KudoParameter"
    plans: map[KudoPlan]
    tasks: "[]KudoTask"
    templates: map[string]
    upgradableFrom: "[]KudoReference"
    version: string
  KudoParameter:
    default: string pointer
    description: string
    displayName: string
    enum: "[]string"
    immutable: boolean
    name: string
    required: boolean
    trigger: string
    value-type: string
  KudoPlan:
    phases: "[]KudoPhase"
    strategy: string
  KudoPhase:
    name: string
    steps: "[]KudoStep"
    strategy: string
  KudoStep:
    name: string
    tasks: "[]string"
  KudoTask:
    kind: string
    name: string
    spec: KudoTaskSpec
  KudoTaskSpec:
    appVersion: string
    done: boolean
    fatal: boolean
    instanceName: string
    operatorVersion: string
    package: string
    parameter: string
    parameterFile: string
    pipe: "[]KudoPipe"
    pod: string
    resources: "[]string"
    wantErr: boolean
  KudoPipe:
    envFile: string
    file: string
    key: string
    kind: string
