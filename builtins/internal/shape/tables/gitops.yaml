# Of Flux's and Argo CD's kinds, only the intervals, and the way to the values that they pass to Helm and kustomize.
kinds:
  argoproj.io/v1alpha1: {Application: ArgoApplication, ApplicationSet: ArgoApplicationSet}
  helm.toolkit.fluxcd.io/v2: {HelmRelease: HelmRelease}
  helm.toolkit.fluxcd.io/v2beta1: {HelmRelease: HelmRelease}
  helm.toolkit.fluxcd.io/v2beta2: {HelmRelease: HelmRelease}
  kustomize.toolkit.fluxcd.io/v1: {Kustomization: FluxKustomization}

types:
  HelmRelease:
    metadata: ObjectMeta
    spec: HelmReleaseSpec
    ...: any
  HelmReleaseSpec:
    chart: HelmChartTemplate
    interval: &duration 'string pattern=^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$ ; a duration in ms, s, m or h, such as 1h30m'
    timeout: *duration
    values: any as=HelmValues
    ...: any
  HelmChartTemplate:
    spec: HelmChartTemplateSpec
    ...: any
  HelmChartTemplateSpec:
    version: string
    ...: any

  FluxKustomization:
    metadata: ObjectMeta
    spec: FluxKustomizationSpec
    ...: any
  FluxKustomizationSpec:
    images: "[]FluxImage"
    interval: *duration
    postBuild: FluxPostBuild
    retryInterval: *duration
    timeout: *duration
    ...: any
  FluxPostBuild:
    substitute: map[string]
    ...: any
  FluxImage:
    newTag: string
    ...: any

  ArgoApplication:
    metadata: ObjectMeta
    spec: ArgoApplicationSpec
    ...: any
  ArgoApplicationSet:
    metadata: ObjectMeta
    spec: ArgoApplicationSetSpec
    ...: any
  ArgoApplicationSetSpec:
    template: ArgoApplicationTemplate
    ...: any
  ArgoApplicationTemplate:
    spec: ArgoApplicationSpec
    ...: any
  ArgoApplicationSpec:
    source: ArgoSource
    sources: "[]ArgoSource"
    ...: any
  ArgoSource:
    helm: ArgoHelm
    targetRevision: string
    ...: any
  ArgoHelm:
    apiVersions: any
    fileParameters: any
    ignoreMissingValueFiles: any
    kubeVersion: any
    namespace: any
    parameters: "[]ArgoHelmParameter"
    passCredentials: any
    releaseName: any
    skipCrds: any
    skipSchemaValidation: any
    skipTests: any
    valueFiles: any
    values: string as=HelmValuesText
    valuesObject: any as=HelmValues
    version: any
  ArgoHelmParameter:
    value: string
    ...: any
