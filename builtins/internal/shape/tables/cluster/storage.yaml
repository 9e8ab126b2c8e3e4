# Persistent volumes, their classes and their drivers. Claims are in ../volume.yaml.
types:
  PersistentVolume: &specified
    spec: required
  PersistentVolumeSpec:
    accessModes: required min_items=1
    storageClassName: format=dns-subdomain
    volumeAttributesClassName: since=1.29 format=dns-subdomain
  VolumeNodeAffinity:
    required: required
  LocalVolumeSource:
    path: required format=descending-path
  CSIPersistentVolumeSource:
    driver: &driver >-
      required max_length=63 pattern=(?i)^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
      ; a name of letters, digits and inner "-" and "."
    volumeHandle: required
    controllerExpandSecretRef: SecretInNamespace
    controllerPublishSecretRef: SecretInNamespace
    nodeExpandSecretRef: SecretInNamespace
    nodePublishSecretRef: SecretInNamespace
  SecretInNamespace:
    name: string required format=dns-subdomain
    namespace: string required format=dns-label
  AzureFilePersistentVolumeSource:
    secretName: required
    shareName: required
  CephFSPersistentVolumeSource:
    monitors: required min_items=1
  CinderPersistentVolumeSource:
    volumeID: required
  FlexPersistentVolumeSource:
    driver: required
  GlusterfsPersistentVolumeSource:
    endpoints: required
    endpointsNamespace: format=dns-label
    path: required
  ISCSIPersistentVolumeSource:
    targetPortal: required
    lun: min=0 max=255
    iqn: required pattern=^(iqn|eui|naa) ; an iSCSI name such as iqn.2031-04.com.example:disk
  RBDPersistentVolumeSource:
    monitors: required min_items=1
    image: required
  ScaleIOPersistentVolumeSource:
    gateway: required
    system: required
    volumeName: required
  StorageOSPersistentVolumeSource:
    volumeName: required format=dns-label
    volumeNamespace: format=dns-label

  StorageClass:
    parameters: max_items=512
    provisioner: &provisioner >-
      required pattern=(?i)^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[a-z0-9]([-a-z0-9_.]{0,61}[a-z0-9])?$
      ; a name of up to 63 letters, digits and inner "-", "_" and ".", after an optional "dns.prefix/"
    reclaimPolicy: string enum=Delete,Retain # no longer a pointer, since "" is legal
  TopologySelectorTerm:
    matchLabelExpressions: required min_items=1 unique=key
  TopologySelectorLabelRequirement:
    key: required format=qualified-name
    values: required min_items=1 unique=.
  VolumeAttributesClass:
    driverName: *provisioner
    parameters: required min_items=1 max_items=512

  CSIDriverSpec:
    fsGroupPolicy: enum=ReadWriteOnceWithFSType,File,None
    nodeAllocatableUpdatePeriodSeconds: since=1.33
    preventPodSchedulingIfMissing: since=1.36
    serviceAccountTokenInSecrets: since=1.35
    tokenRequests: unique=audience
    volumeLifecycleModes: enum=Persistent,Ephemeral
  TokenRequest:
    expirationSeconds: min=600 max=4294967296
  CSINodeSpec:
    drivers: unique=name
  CSINodeDriver:
    name: *driver
    nodeID: required max_length=256
    topologyKeys: format=qualified-name unique=.
  VolumeNodeResources:
    count: min=0
  CSIStorageCapacity:
    storageClassName: required format=dns-subdomain
  VolumeAttachment: *specified
  VolumeAttachmentSpec:
    attacher: *driver
    nodeName: required format=dns-subdomain
    source: required
  VolumeAttachmentSource:
    persistentVolumeName: format=dns-subdomain
