# What the API server demands of a Pod's containers.
types:
  Container:
    name: required format=dns-label as=SidecarName when=^agones-gameserver-sidecar$
    env: unique=name
    image: required as=PaddedImage unless=^[!-~]*$
    imagePullPolicy: enum=Always,IfNotPresent,Never
    ports: unique=name
    resources: &requirements as=ExceededLimits if=request-above-limit
    resizePolicy: unique=resourceName since=1.27
    restartPolicyRules: since=1.34 max_items=20
    terminationMessagePolicy: enum=File,FallbackToLogsOnError
    volumeDevices: unique=devicePath
    volumeMounts: unique=mountPath
  EphemeralContainer:
    resources: *requirements
  ContainerRestartRule:
    action: required
  ContainerRestartRuleOnExitCodes:
    operator: required enum=In,NotIn
    values: max_items=255
  ContainerPort:
    name: format=port-name
    containerPort: required min=1 max=65535
    hostPort: min=1 max=65535
    protocol: enum=TCP,UDP,SCTP
  VolumeMount:
    name: required
    bindMountOptions: since=1.37
    mountPath: required
    mountPropagation: enum=None,HostToContainer,Bidirectional
    recursiveReadOnly: enum=Disabled,IfPossible,Enabled
    subPath: format=relative-path
    subPathExpr: format=relative-path
  VolumeDevice:
    name: required
    devicePath: required format=descending-path

  # Resources.
  ResourceRequirements:
    limits: &resources >-
      as=UnusualResources
      unless=^(cpu=[0-9]+(m|\.[0-9]{1,3})?|(memory|ephemeral-storage)=[0-9]+[MG]i?)$
    requests: *resources
    claims: since=1.26
  ResourceClaim:
    name: required
    request: format=dns-label
  ContainerResizePolicy:
    resourceName: required enum=cpu,memory
    restartPolicy: required enum=NotRequired,RestartContainer

  # The environment.
  EnvVar:
    name: required format=env-name as=SdkVariable when=^AGONES_SDK_
  EnvVarSource:
    fileKeyRef: since=1.34
  FileKeySelector:
    key: required format=env-name
    path: required format=descending-path
    volumeName: required format=dns-label
  EnvFromSource:
    prefix: format=env-name
  ConfigMapEnvSource: &whole
    name: required format=dns-prefix
  SecretEnvSource: *whole
  ConfigMapKeySelector: &one-key
    name: required format=dns-subdomain
    key: required format=config-key
  SecretKeySelector: *one-key
  ObjectFieldSelector:
    apiVersion: pattern=^v1$ ; v1
    fieldPath: required
  ResourceFieldSelector:
    resource: >-
      required pattern=^(limits|requests)\.(cpu$|memory$|ephemeral-storage$|hugepages-)
      ; "limits." or "requests." followed by cpu, memory, ephemeral-storage or hugepages-SIZE

  # Probes and hooks.
  Probe:
    failureThreshold: min=0
    initialDelaySeconds: min=0
    periodSeconds: min=0
    successThreshold: min=0
    terminationGracePeriodSeconds: min=1
    timeoutSeconds: min=0
  Lifecycle:
    stopSignal: since=1.33
  ExecAction:
    command: required min_items=1
  GRPCAction:
    mode: since=1.37
    port: required min=1 max=65535
  HTTPGetAction:
    port: &port required min=1 max=65535 format=port-name
    protocol: since=1.37
    scheme: enum=HTTP,HTTPS
  HTTPHeader:
    name: required format=header-name
  SleepAction:
    seconds: min=0
  TCPSocketAction:
    port: *port
