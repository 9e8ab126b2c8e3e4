# Generated from the +enum and +required markers of k8s.io/api by UPDATE=1 go test ./builtins/internal/shape. Do not edit.
types:
  CELDeviceSelector:
    expression: required
  Device:
    name: required
  DeviceDerivedAttribute:
    name: required
    expression: required
  DeviceRequest:
    name: required
  DeviceSubRequest:
    name: required
    deviceClassName: required
  Endpoint:
    addresses: required min_items=1
  EndpointPort:
    protocol: enum=TCP,UDP,SCTP
  EndpointSlice:
    addressType: required
  ExactDeviceRequest:
    deviceClassName: required
  FlowDistinguisherMethod:
    type: required
  GroupSubject:
    name: required
  IPAddressSpec:
    parentRef: required
  IPBlock:
    cidr: required
  IngressClassParametersReference:
    kind: required
    name: required
  LimitResponse:
    type: required
  MatchResources:
    matchPolicy: enum=Exact,Equivalent
  MutatingAdmissionPolicySpec:
    failurePolicy: enum=Ignore,Fail
    reinvocationPolicy: enum=Never,IfNeeded
  MutatingWebhook:
    failurePolicy: enum=Ignore,Fail
    matchPolicy: enum=Exact,Equivalent
    sideEffects: enum=Unknown,None,Some,NoneOnDryRun
    reinvocationPolicy: enum=Never,IfNeeded
  Mutation:
    patchType: enum=ApplyConfiguration,JSONPatch
  NamedRuleWithOperations:
    operations: enum=*,CREATE,UPDATE,DELETE,CONNECT
    scope: enum=Cluster,Namespaced,*
  NetworkPolicyPort:
    protocol: enum=TCP,UDP,SCTP
  NetworkPolicySpec:
    policyTypes: enum=Ingress,Egress
  NonResourcePolicyRule:
    verbs: required min_items=1
    nonResourceURLs: required min_items=1
  OpaqueDeviceConfiguration:
    driver: required
  ParentReference:
    resource: required
    name: required
  PersistentVolumeSpec:
    accessModes: enum=ReadWriteOnce,ReadOnlyMany,ReadWriteMany,ReadWriteOncePod
    persistentVolumeReclaimPolicy: enum=Recycle,Delete,Retain
    volumeMode: enum=Block,Filesystem
  PodDisruptionBudgetSpec:
    unhealthyPodEvictionPolicy: enum=IfHealthyBudget,AlwaysAllow
  PolicyRule:
    verbs: required min_items=1
  PolicyRulesWithSubjects:
    subjects: required min_items=1
  PriorityClass:
    preemptionPolicy: enum=PreemptLowerPriority,Never
  PriorityLevelConfigurationReference:
    name: required
  PriorityLevelConfigurationSpec:
    type: required
  ResourcePolicyRule:
    verbs: required min_items=1
    apiGroups: required min_items=1
    resources: required min_items=1
  ResourcePool:
    name: required
  ResourceQuotaSpec:
    scopes: enum=Terminating,NotTerminating,BestEffort,NotBestEffort,PriorityClass,CrossNamespacePodAffinity,VolumeAttributesClass
  ResourceSliceSpec:
    driver: required
    skipNodeOperations: enum=NodePrepareResources,NodeUnprepareResources,*
  RoleRef:
    kind: required
    name: required
  RuleWithOperations:
    operations: enum=*,CREATE,UPDATE,DELETE,CONNECT
    scope: enum=Cluster,Namespaced,*
  RuntimeClass:
    handler: required
  ScopedResourceSelectorRequirement:
    scopeName: enum=Terminating,NotTerminating,BestEffort,NotBestEffort,PriorityClass,CrossNamespacePodAffinity,VolumeAttributesClass
    operator: enum=In,NotIn,Exists,DoesNotExist
  ServiceAccountSubject:
    namespace: required
    name: required
  ServicePort:
    protocol: enum=TCP,UDP,SCTP
  ServiceSpec:
    type: enum=ClusterIP,NodePort,LoadBalancer,ExternalName
    sessionAffinity: enum=ClientIP,None
    externalTrafficPolicy: enum=Cluster,Local
    ipFamilies: enum=IPv4,IPv6,
    ipFamilyPolicy: enum=SingleStack,PreferDualStack,RequireDualStack
    internalTrafficPolicy: enum=Cluster,Local
  StorageClass:
    provisioner: required
    reclaimPolicy: enum=Recycle,Delete,Retain
    volumeBindingMode: enum=Immediate,WaitForFirstConsumer
  Subject:
    kind: required
    name: required
  Taint:
    effect: enum=NoSchedule,PreferNoSchedule,NoExecute
  TokenReviewSpec:
    token: required
  UserSubject:
    name: required
  ValidatingAdmissionPolicyBindingSpec:
    policyName: required
    validationActions: required min_items=1 enum=Deny,Warn,Audit
  ValidatingAdmissionPolicySpec:
    failurePolicy: enum=Ignore,Fail
  ValidatingWebhook:
    failurePolicy: enum=Ignore,Fail
    matchPolicy: enum=Exact,Equivalent
    sideEffects: enum=Unknown,None,Some,NoneOnDryRun
  VolumeAttachmentSpec:
    attacher: required
  discoveryEndpointPort:
    protocol: enum=TCP,UDP,SCTP
  flowcontrolSubject:
    kind: required
