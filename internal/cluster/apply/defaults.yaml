# The values that the API server gives to fields that are left out, by the Go type that holds them.
# A default that depends on another field is in defaults.go.

# Pods and Pod templates
v1.Pod: {spec: {enableServiceLinks: true}}
v1.PodSpec:
  dnsPolicy: ClusterFirst
  restartPolicy: Always
  schedulerName: default-scheduler
  securityContext: {}
  terminationGracePeriodSeconds: 30
v1.Container: {terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}
v1.ContainerPort: {protocol: TCP}
v1.Probe: {timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
v1.HTTPGetAction: {path: /, scheme: HTTP}
v1.GRPCAction: {service: ""}
v1.ObjectFieldSelector: {apiVersion: v1}
v1.FileKeySelector: {optional: false}

# Volumes
v1.ConfigMapVolumeSource: &files {defaultMode: 420}
v1.DownwardAPIVolumeSource: *files
v1.ProjectedVolumeSource: *files
v1.SecretVolumeSource: *files
v1.ServiceAccountTokenProjection: {expirationSeconds: 3600}
v1.HostPathVolumeSource: {type: ""}
v1.AzureDiskVolumeSource: {cachingMode: ReadWrite, fsType: ext4, readOnly: false, kind: Shared}
v1.ISCSIVolumeSource: &iscsi {iscsiInterface: default}
v1.ISCSIPersistentVolumeSource: *iscsi
v1.RBDVolumeSource: &rbd {pool: rbd, user: admin, keyring: /etc/ceph/keyring}
v1.RBDPersistentVolumeSource: *rbd
v1.ScaleIOVolumeSource: &scaleIO {storageMode: ThinProvisioned, fsType: xfs}
v1.ScaleIOPersistentVolumeSource: *scaleIO
v1.PersistentVolumeClaim: {status: {phase: Pending}}
v1.PersistentVolumeClaimSpec: {volumeMode: Filesystem}
v1.PersistentVolumeSpec: {volumeMode: Filesystem, persistentVolumeReclaimPolicy: Retain}

# Workloads
v1.DeploymentSpec: {replicas: 1, revisionHistoryLimit: 10, progressDeadlineSeconds: 600, strategy: {type: RollingUpdate}}
v1.RollingUpdateDeployment: {maxUnavailable: 25%, maxSurge: 25%}
v1.DaemonSetSpec: {revisionHistoryLimit: 10, updateStrategy: {type: RollingUpdate}}
v1.RollingUpdateDaemonSet: {maxUnavailable: 1, maxSurge: 0}
v1.StatefulSetSpec: {replicas: 1, revisionHistoryLimit: 10, podManagementPolicy: OrderedReady, persistentVolumeClaimRetentionPolicy: {}}
v1.RollingUpdateStatefulSetStrategy: {partition: 0}
v1.StatefulSetPersistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}
v1.ReplicaSetSpec: {replicas: 1}
v1.ReplicationControllerSpec: {replicas: 1}
v1.Job: {spec: {completionMode: NonIndexed, suspend: false, manualSelector: false}}
v1.PodFailurePolicyOnPodConditionsPattern: {status: "True"}
v1.CronJobSpec: {concurrencyPolicy: Allow, suspend: false, successfulJobsHistoryLimit: 3, failedJobsHistoryLimit: 1}

# Services
v1.ServiceSpec: {type: ClusterIP, sessionAffinity: None}
v1.ServicePort: {protocol: TCP}
v1.SessionAffinityConfig: {clientIP: {}}
v1.ClientIPConfig: {timeoutSeconds: 10800}

# Other kinds
v1.Namespace: {status: {phase: Active}}
v1.Secret: {type: Opaque}
v1.RoleRef: {apiGroup: rbac.authorization.k8s.io}
v1.PriorityClass: {preemptionPolicy: PreemptLowerPriority}
v1.StorageClass: {reclaimPolicy: Delete, volumeBindingMode: Immediate}
v1.CSIDriverSpec: {attachRequired: true, volumeLifecycleModes: [Persistent]}

# Agones
apply.gameServerSpec:
  scheduling: Packed
  eviction: {safe: Never}
  health: {periodSeconds: 5, failureThreshold: 3, initialDelaySeconds: 5}
  sdkServer: {logLevel: Info, grpcPort: 9357, httpPort: 9358}
apply.gamePort: {range: default, portPolicy: Dynamic, protocol: UDP}
