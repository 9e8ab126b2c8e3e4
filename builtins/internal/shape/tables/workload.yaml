# What the API server demands of the built-in kinds around Pods.
types:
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
  StatefulSetOrdinals:
    start: min=0
  StatefulSetUpdateStrategy: &updated
    type: enum=RollingUpdate,OnDelete
  RollingUpdateStatefulSetStrategy:
    maxUnavailable: since=1.24 min=1 pattern=^0*(100|[1-9][0-9]?)%$ ; a number without quotes, or a percentage from 1% to 100%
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
    backoffLimitPerIndex: min=0
    completionMode: enum=NonIndexed,Indexed
    completions: min=0
    managedBy: since=1.30 max_length=63 format=domain-path
    maxFailedIndexes: min=0 max=100000
    parallelism: min=0
    podReplacementPolicy: enum=TerminatingOrFailed,Failed
    scheduling: since=1.37
    template: required
    ttlSecondsAfterFinished: min=0
  PodFailurePolicy:
    rules: max_items=20
  PodFailurePolicyRule:
    action: required enum=FailJob,FailIndex,Ignore,Count
    onPodConditions: max_items=20
  PodFailurePolicyOnExitCodesRequirement:
    operator: required enum=In,NotIn
    values: required min_items=1 max_items=255
  PodFailurePolicyOnPodConditionsPattern:
    status: enum=True,False,Unknown
    type: required format=qualified-name
  SuccessPolicy:
    rules: required min_items=1 max_items=20
  SuccessPolicyRule:
    succeededCount: min=0
    succeededIndexes: >-
      max_length=65536 pattern=^(\+?[0-9]+(-\+?[0-9]+)?(,\+?[0-9]+(-\+?[0-9]+)?)*)?$
      ; a list of indexes and ranges, such as 0,2-4
  JobTemplateSpec: *specified
  CronJob: *specified
  CronJobSpec:
    concurrencyPolicy: enum=Allow,Forbid,Replace
    failedJobsHistoryLimit: min=0
    jobTemplate: required
    schedule: required
    startingDeadlineSeconds: min=0
    successfulJobsHistoryLimit: min=0
