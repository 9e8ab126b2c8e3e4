# What the API server demands of a Pod beyond the Go types of k8s.io/api.
# Its containers and its volumes have files of their own.
types:
  PodTemplateSpec:
    spec: required
  PodSpec:
    activeDeadlineSeconds: min=1 max=2147483647
    containers: required min_items=1 unique=name
    dnsPolicy: enum=ClusterFirst,ClusterFirstWithHostNet,Default,None
    evictionResponders: since=1.37
    hostUsers: since=1.25
    hostname: format=dns-label
    hostnameOverride: since=1.34 max_length=64 format=dns-subdomain
    initContainers: unique=name
    nodeName: format=dns-subdomain
    nodeSelector: as=Labels
    overhead: as=UnusualResources
    preemptionPolicy: enum=PreemptLowerPriority,Never
    priorityClassName: format=dns-subdomain
    resourceClaims: unique=name since=1.26
    resources: since=1.32 as=ExceededLimits if=request-above-limit
    restartPolicy: enum=Always,OnFailure,Never
    runtimeClassName: format=dns-subdomain
    schedulingGates: unique=name
    schedulingGroup: since=1.36
    serviceAccountName: format=dns-subdomain
    subdomain: format=dns-label
    volumes: unique=name
    workloadRef: PodWorkloadReference since=1.35 # gone from k8s.io/api
  PodWorkloadReference:
    name: string required
    podGroup: string required
    podGroupReplicaKey: string
  PodOS:
    name: required enum=linux,windows
  PodReadinessGate:
    conditionType: required format=qualified-name
  PodResourceClaim:
    name: required format=dns-label
    resourceClaimName: format=dns-subdomain
    resourceClaimTemplateName: format=dns-subdomain

  # Name resolution.
  HostAlias:
    ip: required format=ip
    hostnames: format=dns-subdomain
  PodDNSConfig:
    nameservers: max_items=3 format=ip
    searches: >-
      max_items=32 pattern=^(\.|_?[a-z0-9]([-_a-z0-9]*[a-z0-9])?(\._?[a-z0-9]([-_a-z0-9]*[a-z0-9])?)*\.?)$
      ; a domain of lower-case letters, digits, "_" and inner "-" and "."
  PodDNSConfigOption:
    name: required

  # Scheduling.
  PodSchedulingGate:
    name: required format=qualified-name
  Toleration:
    key: format=qualified-name
    operator: enum=Equal,Exists
    value: format=label-value
    effect: enum=NoSchedule,PreferNoSchedule,NoExecute
  NodeSelector:
    nodeSelectorTerms: required min_items=1
  NodeSelectorTerm:
    matchFields: "[]NodeFieldRequirement"
  NodeSelectorRequirement:
    key: required format=qualified-name
    operator: required enum=In,NotIn,Exists,DoesNotExist,Gt,Lt
  NodeFieldRequirement:
    key: string required pattern=^metadata\.name$ ; metadata.name, the only field of a node that can be matched
    operator: string required enum=In,NotIn
    values: "[]string required min_items=1 max_items=1 format=dns-subdomain"
  PreferredSchedulingTerm:
    weight: required min=1 max=100
  WeightedPodAffinityTerm:
    weight: required min=1 max=100
    podAffinityTerm: required
  PodAffinityTerm:
    topologyKey: required format=qualified-name
    namespaces: format=dns-label
    matchLabelKeys: format=qualified-name
    mismatchLabelKeys: format=qualified-name
  TopologySpreadConstraint:
    maxSkew: required min=1
    topologyKey: required
    whenUnsatisfiable: required enum=DoNotSchedule,ScheduleAnyway
    minDomains: min=1
    nodeAffinityPolicy: enum=Honor,Ignore
    nodeTaintsPolicy: enum=Honor,Ignore
    matchLabelKeys: format=qualified-name

  # Security.
  PodSecurityContext:
    fsGroup: min=0 max=2147483647
    fsGroupChangePolicy: enum=Always,OnRootMismatch
    runAsGroup: min=0 max=2147483647
    runAsUser: min=0 max=2147483647
    seLinuxChangePolicy: enum=Recursive,MountOption since=1.32
    supplementalGroups: min=0 max=2147483647
    supplementalGroupsPolicy: enum=Merge,Strict since=1.31
    sysctls: unique=name
  SecurityContext:
    procMount: enum=Default,Unmasked since=1.12
    runAsGroup: min=0 max=2147483647
    runAsUser: min=0 max=2147483647
  Sysctl:
    name: >-
      required max_length=253 pattern=^([a-z0-9]([-_a-z0-9]*[a-z0-9])?[./])*[a-z0-9]([-_a-z0-9]*[a-z0-9])?$
      ; a lower-case kernel parameter such as net.core.somaxconn
  SeccompProfile:
    type: required enum=RuntimeDefault,Localhost,Unconfined
    localhostProfile: format=relative-path
  AppArmorProfile:
    type: required enum=RuntimeDefault,Localhost,Unconfined
    localhostProfile: max_length=4095 pattern=(?s)^\S(.*\S)?$ ; a profile name without white space around it
  WindowsSecurityContextOptions:
    gmsaCredentialSpec: max_length=65536 pattern=(?s). ; a credential spec
    gmsaCredentialSpecName: format=dns-subdomain
