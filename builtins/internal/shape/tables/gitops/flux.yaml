# Flux's kinds. A beta version has the fields of its successor, and those that the successor dropped.
# The rules and the export know the kinds of this directory by their types' names, which start with Flux or Argo.
kinds:
  source.toolkit.fluxcd.io/v1:
    Bucket: FluxBucket
    ExternalArtifact: FluxExternalArtifact
    GitRepository: FluxGitRepository
    HelmChart: FluxHelmChart
    HelmRepository: FluxHelmRepository
    OCIRepository: FluxOCIRepository
  source.toolkit.fluxcd.io/v1beta2:
    Bucket: FluxBetaBucket
    GitRepository: FluxBetaGitRepository
    HelmChart: FluxBetaHelmChart
    HelmRepository: FluxHelmRepository
    OCIRepository: FluxOCIRepository
  kustomize.toolkit.fluxcd.io/v1: {Kustomization: FluxKustomization}
  kustomize.toolkit.fluxcd.io/v1beta2: {Kustomization: FluxBetaKustomization}
  helm.toolkit.fluxcd.io/v2: {HelmRelease: FluxHelmRelease}
  helm.toolkit.fluxcd.io/v2beta1: {HelmRelease: FluxBetaHelmRelease}
  helm.toolkit.fluxcd.io/v2beta2: {HelmRelease: FluxBetaHelmRelease}
  notification.toolkit.fluxcd.io/v1: {Receiver: FluxReceiver}
  notification.toolkit.fluxcd.io/v1beta2: {Alert: FluxAlert, Provider: FluxProvider, Receiver: FluxReceiver}
  notification.toolkit.fluxcd.io/v1beta3: {Alert: FluxAlert, Provider: FluxProvider}
  image.toolkit.fluxcd.io/v1: &image
    ImagePolicy: FluxImagePolicy
    ImageRepository: FluxImageRepository
    ImageUpdateAutomation: FluxImageUpdateAutomation
  image.toolkit.fluxcd.io/v1beta1: {ImageUpdateAutomation: FluxImageUpdateAutomation}
  image.toolkit.fluxcd.io/v1beta2: *image

types:
  # Sources
  FluxGitRepository: &object
    apiVersion: string
    kind: string
    metadata: ObjectMeta
    spec: FluxGitRepositorySpec
    status: any
  FluxGitRepositorySpec: &git
    url: "string required pattern=^(http|https|ssh)://.*$ ; a URL that starts with https://, http:// or ssh://"
    interval: &interval 'string required pattern=^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$ ; a duration in ms, s, m or h, such as 1h30m'
    timeout: &timeout 'string pattern=^([0-9]+(\.[0-9]+)?(ms|s|m))+$ ; a duration in ms, s or m, such as 1m30s'
    ref: FluxGitReference
    provider: string enum=generic,aws,azure,github
    secretRef: FluxLocalReference
    proxySecretRef: FluxLocalReference
    serviceAccountName: string
    ignore: string
    include: "[]FluxGitInclude"
    recurseSubmodules: boolean
    sparseCheckout: "[]string"
    verify: FluxGitVerification
    suspend: boolean
  FluxGitReference: {branch: string, tag: string, semver: string, name: string, commit: string}
  FluxGitInclude: {repository: FluxLocalReference required, fromPath: string, toPath: string}
  FluxGitVerification:
    mode: string enum=head,HEAD,Tag,TagAndHEAD
    secretRef: FluxLocalReference required
  FluxLocalReference: {name: string required}

  FluxOCIRepository: {<<: *object, spec: FluxOCIRepositorySpec}
  FluxOCIRepositorySpec:
    url: "string required pattern=^oci://.*$ ; a URL that starts with oci://"
    interval: *interval
    timeout: *timeout
    ref: FluxOCIReference
    provider: &cloud string enum=generic,aws,azure,gcp
    secretRef: FluxLocalReference
    certSecretRef: FluxLocalReference
    proxySecretRef: FluxLocalReference
    serviceAccountName: string
    ignore: string
    insecure: boolean
    layerSelector: FluxLayerSelector
    verify: FluxArtifactVerification
    suspend: boolean
  FluxOCIReference: {tag: string, digest: string, semver: string, semverFilter: string}
  FluxLayerSelector:
    mediaType: string
    operation: string enum=extract,copy
  FluxChartVerification: &verification
    provider: string enum=cosign,notation
    secretRef: FluxLocalReference
  FluxOCIVerification: &keyless {<<: *verification, matchOIDCIdentity: "[]FluxOIDCIdentity"}
  FluxArtifactVerification: {<<: *keyless, trustedRootSecretRef: FluxLocalReference}
  FluxOIDCIdentity: {issuer: string required, subject: string required}

  FluxHelmRepository: {<<: *object, spec: FluxHelmRepositorySpec}
  FluxHelmRepositorySpec:
    url: "string required pattern=^(http|https|oci)://.*$ ; a URL that starts with https://, http:// or oci://"
    type: string enum=default,oci
    interval: &duration 'string pattern=^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$ ; a duration in ms, s, m or h, such as 1h30m'
    timeout: *timeout
    provider: *cloud
    secretRef: FluxLocalReference
    certSecretRef: FluxLocalReference
    passCredentials: boolean
    insecure: boolean
    accessFrom: FluxAccess
    suspend: boolean
  FluxAccess: {namespaceSelectors: "[]FluxNamespaceSelector required"}
  FluxNamespaceSelector: {matchLabels: "map[string]"}

  FluxHelmChart: {<<: *object, spec: FluxHelmChartSpec}
  FluxHelmChartSpec: &chart
    chart: string required
    version: string
    sourceRef: FluxLocalChartSource required
    interval: *interval
    reconcileStrategy: string enum=ChartVersion,Revision
    valuesFiles: "[]string"
    ignoreMissingValuesFiles: boolean
    verify: FluxOCIVerification
    suspend: boolean
  FluxLocalChartSource:
    apiVersion: string
    kind: string required enum=HelmRepository,GitRepository,Bucket
    name: string required

  FluxBucket: {<<: *object, spec: FluxBucketSpec}
  FluxBucketSpec: &bucket
    bucketName: string required
    endpoint: string required
    interval: *interval
    timeout: *timeout
    provider: *cloud
    region: string
    prefix: string
    secretRef: FluxLocalReference
    certSecretRef: FluxLocalReference
    proxySecretRef: FluxLocalReference
    serviceAccountName: string
    sts: FluxTokenService
    ignore: string
    insecure: boolean
    suspend: boolean
  FluxTokenService:
    provider: string required enum=aws,ldap
    endpoint: "string required pattern=^(http|https)://.*$ ; a URL that starts with https:// or http://"
    secretRef: FluxLocalReference
    certSecretRef: FluxLocalReference

  FluxExternalArtifact: {<<: *object, spec: FluxExternalArtifactSpec}
  FluxExternalArtifactSpec: {sourceRef: FluxObjectReference}
  FluxObjectReference: &reference {apiVersion: string, kind: string required, name: string required, namespace: string}

  # Kustomizations
  FluxKustomization: {<<: *object, spec: FluxKustomizationSpec}
  FluxKustomizationSpec: &kustomization
    sourceRef: FluxKustomizationSource required
    path: string
    interval: *interval
    retryInterval: *duration
    timeout: *duration
    prune: boolean required
    deletionPolicy: string enum=MirrorPrune,Delete,WaitForTermination,Orphan
    force: boolean
    wait: boolean
    dependsOn: "[]FluxDependency"
    healthChecks: "[]FluxObjectReference"
    healthCheckExprs: "[]FluxHealthExpressions"
    targetNamespace: string max_length=63
    namePrefix: string max_length=200
    nameSuffix: string max_length=200
    commonMetadata: FluxMetadata
    buildMetadata: "[]string enum=originAnnotations,transformerAnnotations"
    ignore: "[]FluxIgnoredPaths"
    components: "[]string"
    ignoreMissingComponents: boolean
    images: "[]FluxImage"
    patches: "[]FluxPatch"
    postBuild: FluxPostBuild
    decryption: FluxDecryption
    kubeConfig: FluxKubeConfig
    serviceAccountName: string
    suspend: boolean
  FluxKustomizationSource:
    <<: *reference
    kind: string required enum=GitRepository,OCIRepository,Bucket,ExternalArtifact
  FluxDependency: {name: string required, namespace: string, readyExpr: string}
  FluxHealthExpressions:
    apiVersion: string required
    kind: string
    current: string required
    inProgress: string
    failed: string
  FluxMetadata: {labels: "map[string]", annotations: "map[string]"}
  FluxImage: {name: string required, newName: string, newTag: string, digest: string}
  FluxPatch: {patch: string required, target: PatchTarget}
  PatchTarget:
    group: string
    version: string
    kind: string
    name: string
    namespace: string
    labelSelector: string
    annotationSelector: string
  FluxPostBuild:
    substitute: map[string]
    substituteFrom: "[]FluxVariablesSource"
    substituteStrategy: string enum=WithVariables,Always
  FluxVariablesSource: &data
    kind: string required enum=ConfigMap,Secret
    name: string required max_length=253
    optional: boolean
  FluxDecryption: {provider: string required enum=sops, secretRef: FluxLocalReference, serviceAccountName: string}
  FluxKubeConfig: {secretRef: FluxKeyReference, configMapRef: FluxLocalReference}
  FluxKeyReference: {name: string required, key: string}

  # Helm releases
  FluxHelmRelease: {<<: *object, spec: FluxHelmReleaseSpec}
  FluxHelmReleaseSpec: &release
    chart: FluxChartTemplate
    chartRef: FluxChartReference
    interval: *interval
    timeout: *duration
    releaseName: string max_length=53
    targetNamespace: string max_length=63
    storageNamespace: string max_length=63
    values: any as=HelmValues
    valuesFrom: "[]FluxValuesSource"
    postRenderers: "[]FluxPostRenderer"
    postRenderStrategy: string enum=nohooks,combined,separate
    commonMetadata: FluxMetadata
    dependsOn: "[]FluxDependency"
    install: FluxInstall
    upgrade: FluxUpgrade
    test: FluxTest
    rollback: FluxRollback
    uninstall: FluxUninstall
    driftDetection: FluxDriftDetection
    healthCheckExprs: "[]FluxHealthExpressions"
    waitStrategy: FluxWaitStrategy
    maxHistory: int64
    persistentClient: boolean
    kubeConfig: FluxKubeConfig
    serviceAccountName: string
    suspend: boolean
  FluxChartTemplate: {metadata: FluxMetadata, spec: FluxChartTemplateSpec required}
  FluxChartTemplateSpec: &template
    chart: string required
    version: string
    sourceRef: FluxChartSource required
    interval: *duration
    reconcileStrategy: string enum=ChartVersion,Revision
    valuesFiles: "[]string"
    ignoreMissingValuesFiles: boolean
    verify: FluxChartVerification
  FluxChartSource:
    <<: *reference
    kind: string required enum=HelmRepository,GitRepository,Bucket
  FluxChartReference:
    <<: *reference
    kind: string required enum=OCIRepository,HelmChart,ExternalArtifact
  FluxValuesSource:
    <<: *data
    literal: boolean
    valuesKey: 'string pattern=^[\-._a-zA-Z0-9]+$ ; a key of a ConfigMap or a Secret'
    targetPath: 'string pattern=^([a-zA-Z0-9_\-.\\\/]|\[[0-9]{1,5}\])+$ ; a path such as a.b[0].c'
  FluxPostRenderer: {kustomize: FluxPostRendering}
  FluxPostRendering: &rendering {images: "[]FluxImage", patches: "[]FluxPatch"}
  FluxInstall:
    <<: &action
      timeout: *duration
      crds: string enum=Skip,Create,CreateReplace
      strategy: FluxFailureStrategy
      disableHooks: boolean
      disableOpenAPIValidation: boolean
      disableSchemaValidation: boolean
      disableTakeOwnership: boolean
      disableWait: boolean
      disableWaitForJobs: boolean
    createNamespace: boolean
    remediation: FluxInstallRemediation
    replace: boolean
    serverSideApply: boolean
    skipCRDs: boolean
  FluxUpgrade:
    <<: *action
    chartNameChangeStrategy: string enum=InPlaceUpdate,Reinstall
    cleanupOnFail: boolean
    force: boolean
    preserveValues: boolean
    remediation: FluxUpgradeRemediation
    serverSideApply: string enum=enabled,disabled,auto
  FluxFailureStrategy:
    name: string required enum=RemediateOnFailure,RetryOnFailure
    retryInterval: *duration
  FluxInstallRemediation: &remediation {retries: int64, ignoreTestFailures: boolean, remediateLastFailure: boolean}
  FluxUpgradeRemediation:
    <<: *remediation
    strategy: string enum=rollback,uninstall
  FluxTest: {enable: boolean, timeout: *duration, ignoreFailures: boolean, filters: "[]FluxTestFilter"}
  FluxTestFilter: {name: string required, exclude: boolean}
  FluxRollback:
    timeout: *duration
    cleanupOnFail: boolean
    disableHooks: boolean
    disableWait: boolean
    disableWaitForJobs: boolean
    force: boolean
    recreate: boolean
    serverSideApply: string enum=enabled,disabled,auto
  FluxUninstall:
    timeout: *duration
    deletionPropagation: string enum=background,foreground,orphan
    disableHooks: boolean
    disableWait: boolean
    keepHistory: boolean
  FluxDriftDetection:
    mode: string enum=enabled,warn,disabled
    ignore: "[]FluxIgnoredPaths"
  FluxIgnoredPaths: {paths: "[]string required", target: PatchTarget}
  FluxWaitStrategy:
    name: string required enum=poller,legacy

  # Notifications
  FluxAlert: {<<: *object, spec: FluxAlertSpec}
  FluxAlertSpec:
    providerRef: FluxLocalReference required
    eventSources: "[]FluxEventSource required"
    eventSeverity: string enum=info,error
    eventMetadata: map[string]
    inclusionList: "[]string"
    exclusionList: "[]string"
    summary: string max_length=255
    suspend: boolean
  FluxEventSource: &source
    <<: *reference
    # Flux Operator adds the last three to Flux's CRDs.
    kind: "string required enum=Bucket,GitRepository,OCIRepository,HelmRepository,HelmChart,ExternalArtifact,ArtifactGenerator,\
      Kustomization,HelmRelease,ImageRepository,ImagePolicy,ImageUpdateAutomation,FluxInstance,ResourceSet,ResourceSetInputProvider"
    matchLabels: map[string]

  FluxProvider: {<<: *object, spec: FluxProviderSpec}
  FluxProviderSpec:
    type: "string required enum=alertmanager,azuredevops,azureeventhub,bitbucket,bitbucketserver,datadog,discord,generic,\
      generic-hmac,gitea,giteapullrequestcomment,github,githubdispatch,githubpullrequestcomment,gitlab,gitlabmergerequestcomment,\
      googlechat,googlepubsub,grafana,incident.io,lark,matrix,msteams,nats,opsgenie,otel,pagerduty,rocket,sentry,slack,telegram,webex,zoom,zulip"
    address: string max_length=2048
    channel: string max_length=2048
    username: string max_length=2048
    interval: *duration
    timeout: *timeout
    proxy: "string pattern=^(http|https)://.*$ ; a URL that starts with https:// or http://"
    secretRef: FluxLocalReference
    certSecretRef: FluxLocalReference
    proxySecretRef: FluxLocalReference
    serviceAccountName: string
    commitStatusExpr: string
    suspend: boolean

  FluxReceiver: {<<: *object, spec: FluxReceiverSpec}
  FluxReceiverSpec:
    type: string required enum=acr,bitbucket,cdevents,dockerhub,gcr,generic,generic-hmac,generic-oidc,github,gitlab,harbor,nexus,quay
    resources: "[]FluxReceiverResource required"
    resourceFilter: string
    events: "[]string"
    interval: *duration
    secretRef: FluxLocalReference
    oidcProviders: "[]FluxOIDCProvider"
    suspend: boolean
  FluxReceiverResource: {<<: *source, filter: string}
  FluxOIDCProvider:
    issuerURL: "string required pattern=^https?:// ; a URL that starts with https:// or http://"
    audience: string
    validations: "[]FluxClaimValidation required"
    variables: "[]FluxClaimVariable"
  FluxClaimValidation: {expression: string required, message: string required}
  FluxClaimVariable: {name: string required, expression: string required}

  # Image automation
  FluxImageRepository: {<<: *object, spec: FluxImageRepositorySpec}
  FluxImageRepositorySpec:
    image: string required
    interval: *interval
    timeout: *timeout
    provider: *cloud
    secretRef: FluxLocalReference
    certSecretRef: FluxLocalReference
    proxySecretRef: FluxLocalReference
    serviceAccountName: string
    exclusionList: "[]string max_items=25"
    insecure: boolean
    accessFrom: FluxAccess
    suspend: boolean

  FluxImagePolicy: {<<: *object, spec: FluxImagePolicySpec}
  FluxImagePolicySpec:
    imageRepositoryRef: FluxNamespacedReference required
    policy: FluxTagPolicy required
    filterTags: FluxTagFilter
    digestReflectionPolicy: string enum=Always,IfNotPresent,Never
    interval: *duration
    suspend: boolean
  FluxNamespacedReference: {name: string required, namespace: string}
  FluxTagPolicy: {semver: FluxTagRange, alphabetical: FluxTagOrder, numerical: FluxTagOrder}
  FluxTagRange: {range: string required}
  FluxTagOrder:
    order: string enum=asc,desc
  FluxTagFilter: {pattern: string, extract: string}

  FluxImageUpdateAutomation: {<<: *object, spec: FluxImageUpdateAutomationSpec}
  FluxImageUpdateAutomationSpec:
    sourceRef: FluxAutomationSource required
    interval: *interval
    git: FluxAutomationGit
    policySelector: PlainSelector
    update: FluxUpdate
    suspend: boolean
  FluxAutomationSource: {<<: *reference, kind: string enum=GitRepository}
  FluxAutomationGit: {checkout: FluxCheckout, commit: FluxCommit required, push: FluxPush}
  FluxCheckout: {ref: FluxGitReference required}
  FluxCommit:
    author: FluxAuthor required
    messageTemplate: string
    messageTemplateValues: map[string]
    signingKey: FluxSigningKey
  FluxAuthor: {email: string required, name: string}
  FluxSigningKey: {secretRef: FluxLocalReference required}
  FluxPush: {branch: string, refspec: string, options: "map[string]"}
  FluxUpdate: {path: string, strategy: string enum=Setters}

  # Beta versions
  FluxBetaGitRepository: {<<: *object, spec: FluxBetaGitRepositorySpec}
  FluxBetaGitRepositorySpec:
    <<: *git
    accessFrom: FluxAccess
    gitImplementation: string enum=go-git,libgit2
  FluxBetaBucket: {<<: *object, spec: FluxBetaBucketSpec}
  FluxBetaBucketSpec: {<<: *bucket, accessFrom: FluxAccess}
  FluxBetaHelmChart: {<<: *object, spec: FluxBetaHelmChartSpec}
  FluxBetaHelmChartSpec: {<<: *chart, accessFrom: FluxAccess, valuesFile: string}

  FluxBetaKustomization: {<<: *object, spec: FluxBetaKustomizationSpec}
  FluxBetaKustomizationSpec:
    <<: *kustomization
    patchesJson6902: "[]FluxJSONPatch"
    patchesStrategicMerge: "[]any"
    validation: string enum=none,client,server
  FluxJSONPatch: {patch: "[]FluxJSONOperation required", target: PatchTarget required}
  FluxJSONOperation:
    op: string required enum=add,remove,replace,move,copy,test
    path: string required
    from: string
    value: any

  FluxBetaHelmRelease: {<<: *object, spec: FluxBetaHelmReleaseSpec}
  FluxBetaHelmReleaseSpec: {<<: *release, chart: FluxBetaChartTemplate, postRenderers: "[]FluxBetaPostRenderer"}
  FluxBetaChartTemplate: {metadata: FluxMetadata, spec: FluxBetaChartTemplateSpec required}
  FluxBetaChartTemplateSpec: {<<: *template, sourceRef: FluxBetaChartSource required, valuesFile: string}
  FluxBetaChartSource:
    <<: *reference
    kind: string enum=HelmRepository,GitRepository,Bucket
  FluxBetaPostRenderer: {kustomize: FluxBetaPostRendering}
  FluxBetaPostRendering: {<<: *rendering, patchesJson6902: "[]FluxJSONPatch", patchesStrategicMerge: "[]any"}
