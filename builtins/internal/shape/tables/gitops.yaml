# Of Flux's and Argo CD's kinds, only the way to the values that they pass to Helm and kustomize.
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
    parameters: "[]ArgoHelmParameter"
    values: string as=HelmValuesText
    valuesObject: any as=HelmValues
    ...: any
  ArgoHelmParameter:
    value: string
    ...: any
