# What the API server demands of volumes and of claims for them.
types:
  Volume:
    name: required format=dns-label
    image: since=1.31
  EmptyDirVolumeSource:
    mode: since=1.37
  HostPathVolumeSource:
    path: required format=descending-path
    type: >-
      pattern=^(|(Directory|File)(OrCreate)?|Socket|(Char|Block)Device)$
      ; Directory, DirectoryOrCreate, File, FileOrCreate, Socket, CharDevice or BlockDevice

  # Files made from other objects.
  ConfigMapVolumeSource:
    name: required
    defaultMode: as=FileMode
    defaultUser: since=1.37
  SecretVolumeSource:
    secretName: required
    defaultMode: as=FileMode
    defaultUser: since=1.37
  DownwardAPIVolumeSource: &files
    defaultMode: as=FileMode
    defaultUser: since=1.37
  ProjectedVolumeSource: *files
  KeyToPath:
    key: required
    path: required format=volume-file
    mode: as=FileMode
    user: since=1.37
  DownwardAPIVolumeFile:
    path: required format=volume-file
    mode: as=FileMode
    user: since=1.37
  VolumeProjection:
    clusterTrustBundle: since=1.29
    podCertificate: since=1.34
  ConfigMapProjection:
    name: required
  SecretProjection:
    name: required
  ServiceAccountTokenProjection:
    expirationSeconds: min=600 max=4294967296
    path: required format=volume-file
    user: since=1.37
  ClusterTrustBundleProjection:
    user: since=1.37
  PodCertificateProjection:
    keyType: required
    signerName: required
    user: since=1.37
    userAnnotations: since=1.35

  # Claims.
  PersistentVolumeClaimVolumeSource:
    claimName: required
  EphemeralVolumeSource:
    volumeClaimTemplate: required
  PersistentVolumeClaim:
    spec: required
  PersistentVolumeClaimTemplate:
    spec: required
  PersistentVolumeClaimSpec:
    accessModes: required min_items=1 enum=ReadWriteOnce,ReadOnlyMany,ReadWriteMany,ReadWriteOncePod
    storageClassName: string format=dns-subdomain # no longer a pointer, since "" is legal
    volumeAttributesClassName: string since=1.29 format=dns-subdomain
    volumeMode: enum=Filesystem,Block
  TypedLocalObjectReference:
    kind: required
    name: required
  TypedObjectReference:
    kind: required
    name: required
    namespace: string format=dns-label

  # Storage drivers.
  AWSElasticBlockStoreVolumeSource:
    volumeID: required
    partition: min=0 max=255
  AzureDiskVolumeSource:
    diskName: required
    diskURI: required
    cachingMode: enum=None,ReadOnly,ReadWrite
    kind: enum=Shared,Dedicated,Managed
  AzureFileVolumeSource:
    secretName: required
    shareName: required
  CephFSVolumeSource:
    monitors: required min_items=1
  CinderVolumeSource:
    volumeID: required
    secretRef: NamedReference
  CSIVolumeSource:
    driver: >-
      required max_length=63 pattern=(?i)^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
      ; a name of letters, digits and inner "-" and "."
    nodePublishSecretRef: SecretName
  FlexVolumeSource:
    driver: required
  FlockerVolumeSource:
    datasetName: pattern=^[^/]*$ ; a name without "/"
  GCEPersistentDiskVolumeSource:
    pdName: required
    partition: min=0 max=255
  GitRepoVolumeSource:
    repository: required
    directory: format=relative-path
  GlusterfsVolumeSource:
    endpoints: required
    path: required
  ISCSIVolumeSource:
    targetPortal: required
    lun: min=0 max=255
    iqn: >-
      required pattern=^(iqn(.*iqn)?\.\d{4}-\d{2}\.[-.[:alnum:]]+:[^,;*&$|\s]+|eui.[[:alnum:]]{16}|naa.[[:alnum:]]{32})$
      ; an iSCSI name such as iqn.2031-04.com.example:disk
    initiatorName: >-
      pattern=^(iqn(.*iqn)?\.\d{4}-\d{2}\.[-.[:alnum:]]+:[^,;*&$|\s]+|eui.[[:alnum:]]{16}|naa.[[:alnum:]]{32})$
      ; an iSCSI name such as iqn.2031-04.com.example:node
  NFSVolumeSource:
    server: required
    path: required pattern=^/ ; an absolute path
  PhotonPersistentDiskVolumeSource:
    pdID: required
  PortworxVolumeSource:
    volumeID: required
  QuobyteVolumeSource:
    registry: >-
      required pattern=^((\[[^][,]*\]|[^][:,]*):[^][:,]*,)*(\[[^][,]*\]|[^][:,]*):[^][:,]*$
      ; a list of host:port pairs, separated by commas
    tenant: max_length=64
    volume: required
  RBDVolumeSource:
    monitors: required min_items=1
    image: required
  ScaleIOVolumeSource:
    gateway: required
    system: required
    volumeName: required
  StorageOSVolumeSource:
    volumeName: required format=dns-label
    volumeNamespace: format=dns-label
    secretRef: NamedReference
  VsphereVirtualDiskVolumeSource:
    volumePath: required
  NamedReference:
    name: string required
  SecretName:
    name: string required format=dns-subdomain
