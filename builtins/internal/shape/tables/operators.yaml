# Custom resources whose controller runs the Pod template as it is written.
# Those that complete a partial Pod do not belong here: pod/embedded reads them.
kinds:
  argoproj.io/v1alpha1: {Rollout: CustomWorkload}
  apps.kruise.io/v1alpha1: {CloneSet: CustomWorkload, DaemonSet: CustomWorkload, StatefulSet: CustomWorkload}
  apps.kruise.io/v1beta1: {CloneSet: CustomWorkload, DaemonSet: CustomWorkload, StatefulSet: CustomWorkload}
  keda.sh/v1alpha1: {ScaledJob: ScaledJob}

types:
  CustomWorkload:
    metadata: ObjectMeta
    spec: CustomWorkloadSpec
    ...: any
  CustomWorkloadSpec:
    selector: LabelSelector
    template: CustomPodTemplate
    ...: any
  # A Rollout that takes its Pod from a Deployment may give metadata alone.
  CustomPodTemplate:
    metadata: ObjectMeta
    spec: PodSpec

  ScaledJob:
    metadata: ObjectMeta
    spec: ScaledJobSpec
    ...: any
  ScaledJobSpec:
    jobTargetRef: JobSpec
    ...: any
