# Argo CD's kinds. Any text in an ApplicationSet may hold a template's action, so none has a format here.
kinds:
  argoproj.io/v1alpha1: {Application: ArgoApplication, ApplicationSet: ArgoApplicationSet, AppProject: ArgoProject}

types:
  ArgoApplication:
    <<: &object {apiVersion: string, kind: string, metadata: ObjectMeta required, status: any}
    spec: ArgoApplicationSpec required
    operation: any
  ArgoApplicationSpec:
    project: string required
    destination: ArgoDestination required
    source: ArgoSource
    sources: "[]ArgoSource"
    sourceHydrator: ArgoHydrator
    syncPolicy: ArgoSyncPolicy
    ignoreDifferences: "[]ArgoIgnoredDifference"
    info: "[]ArgoNamedValue"
    revisionHistoryLimit: int64
  ArgoDestination: {server: string, name: string, namespace: string}
  ArgoNamedValue: {name: string required, value: string required}
  ArgoIgnoredDifference:
    group: string
    kind: string required
    name: string
    namespace: string
    jsonPointers: "[]string"
    jqPathExpressions: "[]string"
    managedFieldsManagers: "[]string"

  ArgoSyncPolicy:
    automated: ArgoAutomation
    syncOptions: "[]string"
    retry: ArgoRetry
    managedNamespaceMetadata: ArgoNamespaceMetadata
  ArgoAutomation: {enabled: boolean, prune: boolean, selfHeal: boolean, allowEmpty: boolean}
  ArgoRetry: {limit: int64, backoff: ArgoBackoff, refresh: boolean}
  ArgoBackoff: {duration: string, factor: int64, maxDuration: string}
  ArgoNamespaceMetadata: {labels: "map[string] as=Labels", annotations: "map[string] as=Annotations"}

  ArgoSource:
    <<: &tools {directory: ArgoDirectory, helm: ArgoHelm, kustomize: ArgoKustomize, plugin: ArgoPlugin}
    repoURL: string required
    targetRevision: string
    tagPrefix: string
    path: string
    chart: string
    name: string
    ref: string
  ArgoHydrator: {drySource: ArgoDrySource required, syncSource: ArgoSyncSource required, hydrateTo: ArgoHydrationTarget}
  ArgoDrySource: {<<: *tools, repoURL: string required, targetRevision: string required, path: string required}
  ArgoSyncSource: {repoURL: string, targetBranch: string required, path: string required}
  ArgoHydrationTarget: {targetBranch: string required}

  ArgoDirectory: {recurse: boolean, include: string, exclude: string, jsonnet: ArgoJsonnet}
  ArgoJsonnet: {extVars: "[]ArgoJsonnetVariable", tlas: "[]ArgoJsonnetVariable", libs: "[]string"}
  ArgoJsonnetVariable: {name: string required, value: string required, code: boolean}
  ArgoHelm:
    releaseName: string
    namespace: string
    values: string as=HelmValuesText
    valuesObject: any as=HelmValues
    valueFiles: "[]string"
    ignoreMissingValueFiles: boolean
    parameters: "[]ArgoHelmParameter"
    fileParameters: "[]ArgoHelmFileParameter"
    apiVersions: "[]string"
    kubeVersion: string
    passCredentials: boolean
    skipCrds: boolean
    skipSchemaValidation: boolean
    skipTests: boolean
    version: string
  ArgoHelmParameter: {name: string, value: string, forceString: boolean}
  ArgoHelmFileParameter: {name: string, path: string}
  ArgoKustomize:
    namespace: string
    namePrefix: string
    nameSuffix: string
    images: "[]string"
    replicas: "[]ArgoReplicas"
    patches: "[]ArgoPatch"
    components: "[]string"
    ignoreMissingComponents: boolean
    commonLabels: map[string]
    forceCommonLabels: boolean
    labelWithoutSelector: boolean
    labelIncludeTemplates: boolean
    commonAnnotations: map[string]
    forceCommonAnnotations: boolean
    commonAnnotationsEnvsubst: boolean
    apiVersions: "[]string"
    kubeVersion: string
    version: string
  ArgoReplicas: {name: string required, count: intorstring required}
  ArgoPatch: {patch: string, path: string, target: PatchTarget, options: "map[boolean]"}
  ArgoPlugin: {name: string, env: "[]ArgoNamedValue", parameters: "[]ArgoPluginParameter"}
  ArgoPluginParameter: {name: string, string: string, array: "[]string", map: "map[string]"}

  # ApplicationSets
  ArgoApplicationSet: {<<: *object, spec: ArgoApplicationSetSpec required}
  ArgoApplicationSetSpec:
    generators: "[]ArgoGenerator required"
    template: ArgoTemplate required
    templatePatch: string
    goTemplate: boolean
    goTemplateOptions: "[]string"
    applyNestedSelectors: boolean
    syncPolicy: ArgoSetSyncPolicy
    strategy: ArgoStrategy
    preservedFields: ArgoPreservedFields
    ignoreApplicationDifferences: "[]ArgoIgnoredApplicationDifference"
  ArgoTemplate: {metadata: ArgoTemplateMetadata required, spec: ArgoApplicationSpec required}
  ArgoTemplateMetadata: {labels: "map[string]", annotations: "map[string]", name: string, namespace: string, finalizers: "[]string"}
  ArgoSetSyncPolicy:
    applicationsSync: string enum=create-only,create-update,create-delete,sync
    preserveResourcesOnDeletion: boolean
  ArgoStrategy: {type: string, rollingSync: ArgoRollingSync, deletionOrder: string}
  ArgoRollingSync: {steps: "[]ArgoRolloutStep"}
  ArgoRolloutStep: {matchExpressions: "[]ArgoStepRequirement", maxUpdate: intorstring}
  ArgoStepRequirement: {key: string, operator: string, values: "[]string"}
  ArgoPreservedFields: {labels: "[]string", annotations: "[]string"}
  ArgoIgnoredApplicationDifference: {name: string, jsonPointers: "[]string", jqPathExpressions: "[]string"}

  ArgoGenerator: &generators
    list: ArgoListGenerator
    clusters: ArgoClusterGenerator
    git: ArgoGitGenerator
    clusterDecisionResource: ArgoDecisionGenerator
    plugin: ArgoPluginGenerator
    pullRequest: ArgoPullRequestGenerator
    scmProvider: ArgoSCMGenerator
    matrix: ArgoMatrixGenerator
    merge: ArgoMergeGenerator
    selector: PlainSelector
  ArgoNestedGenerator: {<<: *generators, matrix: any, merge: any}
  ArgoMatrixGenerator: &matrix {generators: "[]ArgoNestedGenerator required", template: ArgoTemplate}
  ArgoMergeGenerator: {<<: *matrix, mergeKeys: "[]string required"}
  ArgoListGenerator: {elements: "[]any", elementsYaml: string, template: ArgoTemplate}
  ArgoClusterGenerator: {selector: PlainSelector, flatList: boolean, values: "map[string]", template: ArgoTemplate}
  ArgoGitGenerator:
    <<: &polled {requeueAfterSeconds: int64, values: "map[string]", template: ArgoTemplate}
    repoURL: string required
    revision: string required
    directories: "[]ArgoGitPath"
    files: "[]ArgoGitPath"
    pathParamPrefix: string
  ArgoGitPath: {path: string required, exclude: boolean}
  ArgoDecisionGenerator: {<<: *polled, configMapRef: string required, name: string, labelSelector: PlainSelector}
  ArgoPluginGenerator: {<<: *polled, configMapRef: ArgoPluginReference required, input: ArgoPluginInput}
  ArgoPluginReference: {name: string required}
  ArgoPluginInput: {parameters: "map[any]"}
  # Unlike a LabelSelector, it has no limits on its texts.
  PlainSelector: {matchLabels: "map[string]", matchExpressions: "[]PlainRequirement"}
  PlainRequirement: {key: string required, operator: string required, values: "[]string"}

  ArgoPullRequestGenerator:
    <<: *polled
    azuredevops: ArgoAzurePulls
    bitbucket: ArgoBitbucketPulls
    bitbucketServer: ArgoBitbucketServerPulls
    gitea: ArgoGiteaPulls
    github: ArgoGitHubPulls
    gitlab: ArgoGitLabPulls
    filters: "[]ArgoPullFilter"
    continueOnRepoNotFoundError: boolean
  ArgoPullFilter: {branchMatch: string, targetBranchMatch: string, titleMatch: string}
  ArgoAzurePulls:
    <<: &pulls {api: string, tokenRef: ArgoSecretKey, labels: "[]string"}
    organization: string required
    project: string required
    repo: string required
  ArgoBitbucketPulls: {api: string, owner: string required, repo: string required, basicAuth: ArgoBasicAuth, bearerToken: ArgoBearerToken}
  ArgoBitbucketServerPulls:
    <<: &bitbucket
      api: string required
      project: string required
      basicAuth: ArgoBasicAuth
      bearerToken: ArgoBearerToken
      caRef: ArgoConfigMapKey
      insecure: boolean
    repo: string required
  ArgoGiteaPulls: {<<: *pulls, api: string required, owner: string required, repo: string required, insecure: boolean}
  ArgoGitHubPulls: {<<: *pulls, owner: string required, repo: string required, appSecretName: string}
  ArgoGitLabPulls: {<<: *pulls, project: string required, pullRequestState: string, caRef: ArgoConfigMapKey, insecure: boolean}
  ArgoBasicAuth: {username: string required, passwordRef: ArgoSecretKey required}
  ArgoBearerToken: {tokenRef: ArgoSecretKey required}
  ArgoSecretKey: {secretName: string required, key: string required}
  ArgoConfigMapKey: {configMapName: string required, key: string required}

  ArgoSCMGenerator:
    <<: *polled
    awsCodeCommit: ArgoCodeCommitRepositories
    azureDevOps: ArgoAzureRepositories
    bitbucket: ArgoBitbucketRepositories
    bitbucketServer: ArgoBitbucketServerRepositories
    gitea: ArgoGiteaRepositories
    github: ArgoGitHubRepositories
    gitlab: ArgoGitLabRepositories
    filters: "[]ArgoRepositoryFilter"
    cloneProtocol: string
  ArgoRepositoryFilter:
    repositoryMatch: string
    branchMatch: string
    labelMatch: string
    pathsExist: "[]string"
    pathsDoNotExist: "[]string"
  ArgoCodeCommitRepositories: {region: string, role: string, tagFilters: "[]ArgoTagFilter", allBranches: boolean}
  ArgoTagFilter: {key: string required, value: string}
  ArgoAzureRepositories:
    api: string
    organization: string required
    teamProject: string required
    accessTokenRef: ArgoSecretKey required
    allBranches: boolean
  ArgoBitbucketRepositories: {owner: string required, user: string required, appPasswordRef: ArgoSecretKey required, allBranches: boolean}
  ArgoBitbucketServerRepositories: {<<: *bitbucket, allBranches: boolean}
  ArgoGiteaRepositories:
    <<: &repositories {api: string, tokenRef: ArgoSecretKey, allBranches: boolean}
    api: string required
    owner: string required
    excludeArchivedRepos: boolean
    insecure: boolean
  ArgoGitHubRepositories: {<<: *repositories, organization: string required, appSecretName: string, excludeArchivedRepos: boolean}
  ArgoGitLabRepositories:
    <<: *repositories
    group: string required
    topic: string
    includeSubgroups: boolean
    includeSharedProjects: boolean
    includeArchivedRepos: boolean
    caRef: ArgoConfigMapKey
    insecure: boolean

  # Projects
  ArgoProject: {<<: *object, spec: ArgoProjectSpec required}
  ArgoProjectSpec:
    description: string max_length=255
    sourceRepos: "[]string"
    sourceNamespaces: "[]string"
    destinations: "[]ArgoDestination"
    destinationServiceAccounts: "[]ArgoServiceAccount"
    permitOnlyProjectScopedClusters: boolean
    clusterResourceWhitelist: "[]ArgoClusterResource"
    clusterResourceBlacklist: "[]ArgoClusterResource"
    namespaceResourceWhitelist: "[]ArgoGroupKind"
    namespaceResourceBlacklist: "[]ArgoGroupKind"
    orphanedResources: ArgoOrphans
    roles: "[]ArgoRole"
    syncWindows: "[]ArgoSyncWindow"
    signatureKeys: "[]ArgoSignatureKey"
    sourceIntegrity: ArgoIntegrity
  ArgoServiceAccount: {server: string required, namespace: string, defaultServiceAccount: string required}
  ArgoGroupKind: &kind {group: string required, kind: string required}
  ArgoClusterResource: {<<: *kind, name: string}
  ArgoOrphans: {warn: boolean, ignore: "[]ArgoOrphan"}
  ArgoOrphan: {group: string, kind: string, name: string}
  ArgoRole: {name: string required, description: string, groups: "[]string", policies: "[]string", jwtTokens: "[]ArgoToken"}
  ArgoToken: {iat: int64 required, exp: int64, id: string}
  ArgoSyncWindow:
    kind: string
    schedule: string
    duration: string
    timeZone: string
    description: string
    applications: "[]string"
    clusters: "[]string"
    namespaces: "[]string"
    andOperator: boolean
    manualSync: boolean
    syncOverrun: boolean
  ArgoSignatureKey: {keyID: string required}
  ArgoIntegrity: {git: ArgoGitIntegrity required}
  ArgoGitIntegrity: {policies: "[]ArgoIntegrityPolicy required"}
  ArgoIntegrityPolicy: {repos: "[]ArgoRepositoryPattern required", gpg: ArgoGPGPolicy required}
  ArgoRepositoryPattern: {url: string required}
  ArgoGPGPolicy: {mode: string required, keys: "[]string required"}
