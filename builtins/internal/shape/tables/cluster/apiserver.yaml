# The kinds that configure the API server itself, and those that controllers keep their records in.
kinds:
  apiextensions.k8s.io/v1: {CustomResourceDefinition: OtherBuiltIn}
  apiregistration.k8s.io/v1: {APIService: APIService}

types:
  APIService:
    apiVersion: string
    kind: string
    metadata: ObjectMeta
    spec: APIServiceSpec required
    status: any
  APIServiceSpec:
    caBundle: string format=base64
    group: string format=dns-subdomain
    groupPriorityMinimum: int32 required min=1 max=20000
    insecureSkipTLSVerify: boolean
    service: APIServiceReference
    version: string required format=dns1035-label
    versionPriority: int32 required min=1 max=1000
  APIServiceReference:
    name: string required
    namespace: string required
    port: int32 pointer min=1 max=65535

  FlowSchema: &specified
    spec: required
  FlowSchemaSpec:
    matchingPrecedence: min=1 max=10000
    priorityLevelConfiguration: required
  FlowDistinguisherMethod:
    type: enum=ByUser,ByNamespace
  PriorityLevelConfigurationReference:
    name: format=dns-subdomain
  flowcontrolSubject:
    kind: enum=ServiceAccount,User,Group
  ServiceAccountSubject:
    name: >-
      max_length=253 pattern=^(\*|[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$
      ; "*" or the name of a service account
    namespace: format=dns-label
  ResourcePolicyRule:
    apiGroups: as=WildcardList
    namespaces: as=WildcardList pattern=^(\*|[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)$ ; "*" or the name of a namespace
    resources: as=WildcardList
    verbs: &verbs as=WildcardList enum=*,get,list,watch,create,update,patch,delete,deletecollection,proxy
  NonResourcePolicyRule:
    nonResourceURLs: as=WildcardList pattern=^(\*|(/[^/*\x20]+)*/([^/*\x20]*|\*))$ ; "*" or an absolute path, which may end in "/*"
    verbs: *verbs
  PriorityLevelConfiguration: *specified
  PriorityLevelConfigurationSpec:
    type: enum=Limited,Exempt
  ExemptPriorityLevelConfiguration:
    lendablePercent: min=0 max=100
    nominalConcurrencyShares: min=0
  LimitedPriorityLevelConfiguration:
    borrowingLimitPercent: min=0
    lendablePercent: min=0 max=100
    limitResponse: required
    nominalConcurrencyShares: min=0
  LimitResponse:
    type: enum=Queue,Reject
  QueuingConfiguration:
    handSize: min=1
    queueLengthLimit: min=1
    queues: min=1 max=10000000

  ControllerRevision:
    data: required
    revision: min=0
  LeaseSpec:
    leaseDurationSeconds: min=1
    leaseTransitions: min=0
  eventsEvent:
    action: required max_length=128
    eventTime: required
    note: max_length=1024
    reason: required max_length=128
    reportingController: required format=qualified-name
    reportingInstance: required max_length=128
    type: required enum=Normal,Warning
