# What the API server demands of the built-in kinds around Pods.
kinds:
  v1: {Endpoints: &other OtherBuiltIn, Node: *other, PersistentVolume: *other}
  admissionregistration.k8s.io/v1:
    MutatingWebhookConfiguration: *other
    ValidatingAdmissionPolicy: *other
    ValidatingAdmissionPolicyBinding: *other
    ValidatingWebhookConfiguration: *other
  apiextensions.k8s.io/v1: {CustomResourceDefinition: *other}
  apiregistration.k8s.io/v1: {APIService: *other}
  apps/v1: {ControllerRevision: *other}
  autoscaling/v1: {HorizontalPodAutoscaler: *other}
  coordination.k8s.io/v1: {Lease: *other}
  discovery.k8s.io/v1: {EndpointSlice: *other}
  networking.k8s.io/v1: {IngressClass: *other}
  node.k8s.io/v1: {RuntimeClass: *other}
  scheduling.k8s.io/v1: {PriorityClass: *other}
  storage.k8s.io/v1: {CSIDriver: *other, StorageClass: *other}

types:
  # Of these kinds only the metadata is checked.
  OtherBuiltIn:
    metadata: ObjectMeta
    ...: any

  Pod: &specified
    spec: required
  PodTemplate:
    template: required
  Deployment: *specified
  DeploymentSpec:
    minReadySeconds: min=0
    progressDeadlineSeconds: min=1
    replicas: min=0
    revisionHistoryLimit: min=0
    template: required
  DeploymentStrategy:
    type: enum=RollingUpdate,Recreate
  RollingUpdateDeployment:
    maxSurge: min=0 pattern=^[0-9]+%$ ; a number without quotes, or a percentage such as 25%
    maxUnavailable: &share min=0 pattern=^0*(100|[0-9]{1,2})%$ ; a number without quotes, or a percentage up to 100%
  ReplicaSet: *specified
  ReplicaSetSpec: &replicated
    minReadySeconds: min=0
    replicas: min=0
    template: required
  ReplicationController: *specified
  ReplicationControllerSpec: *replicated
  StatefulSet: *specified
  StatefulSetSpec:
    minReadySeconds: min=0
    podManagementPolicy: enum=OrderedReady,Parallel
    replicas: min=0
    serviceName: format=dns-label
    template: required
  StatefulSetUpdateStrategy: &updated
    type: enum=RollingUpdate,OnDelete
  RollingUpdateStatefulSetStrategy:
    partition: min=0
  StatefulSetPersistentVolumeClaimRetentionPolicy:
    whenDeleted: enum=Retain,Delete
    whenScaled: enum=Retain,Delete
  DaemonSet: *specified
  DaemonSetSpec:
    minReadySeconds: min=0
    revisionHistoryLimit: min=0
    template: required
  DaemonSetUpdateStrategy: *updated
  RollingUpdateDaemonSet:
    maxSurge: *share
    maxUnavailable: *share

  Job: *specified
  JobSpec:
    activeDeadlineSeconds: min=0
    backoffLimit: min=0
    completionMode: enum=NonIndexed,Indexed
    completions: min=0
    parallelism: min=0
    podReplacementPolicy: enum=TerminatingOrFailed,Failed
    scheduling: since=1.37
    template: required
    ttlSecondsAfterFinished: min=0
  JobTemplateSpec: *specified
  CronJob: *specified
  CronJobSpec:
    concurrencyPolicy: enum=Allow,Forbid,Replace
    failedJobsHistoryLimit: min=0
    jobTemplate: required
    schedule: required
    startingDeadlineSeconds: min=0
    successfulJobsHistoryLimit: min=0

  ServiceSpec:
    ports: unique=name
    selector: as=Labels
    type: enum=ClusterIP,NodePort,LoadBalancer,ExternalName
  ServicePort:
    name: format=dns-label
    port: required min=1 max=65535
    protocol: enum=TCP,UDP,SCTP
    targetPort: min=1 max=65535 format=port-name
