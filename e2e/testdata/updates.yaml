# Valid objects for TestUpdateRulesAgreeWithTheAPIServer. They write out many defaults, so that removing one is among the edits.
apiVersion: apps/v1
kind: Deployment
spec:
  replicas: 2
  selector:
    matchLabels: {app: lobby, tier: front}
    matchExpressions: [{key: banned, operator: DoesNotExist}]
  template:
    metadata:
      labels: {app: lobby, tier: front}
    spec:
      serviceAccountName: lobby
      containers: [{name: lobby, image: "lobby:1"}]
---
apiVersion: apps/v1
kind: DaemonSet
spec:
  selector:
    matchLabels: {app: agent, tier: node}
  template:
    metadata:
      labels: {app: agent, tier: node}
    spec:
      containers: [{name: agent, image: "agent:1"}]
---
apiVersion: apps/v1
kind: ReplicaSet
spec:
  selector:
    matchLabels: {app: relay, tier: edge}
  template:
    metadata:
      labels: {app: relay, tier: edge}
    spec:
      containers: [{name: relay, image: "relay:1"}]
---
apiVersion: apps/v1
kind: StatefulSet
spec:
  serviceName: saves
  podManagementPolicy: OrderedReady
  revisionHistoryLimit: 5
  minReadySeconds: 3
  selector:
    matchLabels: {app: saves, tier: back}
  template:
    metadata:
      labels: {app: saves, tier: back}
    spec:
      containers: [{name: saves, image: "saves:1"}]
  volumeClaimTemplates:
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      name: data
      labels: {chart: saves}
      annotations: {backup: daily}
    spec:
      accessModes: [ReadWriteOnce]
      volumeMode: Filesystem
      storageClassName: fast
      resources:
        requests: {storage: 2Gi}
    status: {phase: Pending}
---
apiVersion: batch/v1
kind: Job
spec:
  completions: 1
  parallelism: 1
  backoffLimit: 4
  completionMode: NonIndexed
  activeDeadlineSeconds: 600
  podFailurePolicy:
    rules:
    - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
  template:
    metadata:
      labels: {app: migrate}
      annotations: {owner: games}
    spec:
      restartPolicy: Never
      dnsPolicy: ClusterFirst
      schedulerName: default-scheduler
      serviceAccountName: migrate
      terminationGracePeriodSeconds: 30
      enableServiceLinks: true
      hostNetwork: false
      securityContext: {}
      nodeSelector: {pool: batch}
      tolerations: [{key: batch, operator: Exists}, {key: spot, operator: Equal, value: spot, effect: NoExecute, tolerationSeconds: 60}]
      initContainers: [{name: wait, image: wait, imagePullPolicy: Always}]
      containers:
      - name: migrate
        image: "migrate:1"
        imagePullPolicy: IfNotPresent
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
        args: [up, all]
        stdin: false
        ports: [{containerPort: 8080, protocol: TCP}, {containerPort: 9090}]
        env:
        - {name: MODE, value: fast}
        - {name: EMPTY, value: ""}
        - {name: NODE, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: spec.nodeName}}}
        resources:
          requests: {cpu: 500m, memory: 1Gi}
          limits: {memory: 1Gi}
        securityContext: {privileged: false}
        livenessProbe: {httpGet: {path: /, port: 8080, scheme: HTTP}, periodSeconds: 10, timeoutSeconds: 1, failureThreshold: 3}
        volumeMounts: [{name: scratch, mountPath: /scratch, readOnly: false}]
      volumes:
      - {name: scratch, emptyDir: {}}
      - {name: cache, emptyDir: {sizeLimit: 1Gi}}
      - {name: config, configMap: {name: config, defaultMode: 420}}
      - {name: logs, hostPath: {path: /var/log, type: ""}}
      - {name: token, projected: {sources: [{serviceAccountToken: {path: token, expirationSeconds: 3600}}]}}
---
apiVersion: batch/v1
kind: Job
spec:
  suspend: true
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimitPerIndex: 1
  successPolicy:
    rules: [{succeededCount: 2}]
  template:
    metadata:
      annotations: {owner: games}
    spec:
      restartPolicy: Never
      nodeSelector: {pool: batch}
      tolerations: [{key: batch, operator: Exists}]
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution: [{weight: 5, preference: {matchExpressions: [{key: zone, operator: Exists}]}}]
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]
      containers: [{name: shard, image: "shard:1", resources: {requests: {cpu: "1"}}}]
---
apiVersion: v1
kind: Pod
spec:
  activeDeadlineSeconds: 600
  enableServiceLinks: true
  restartPolicy: Always
  nodeSelector: {pool: games}
  tolerations: [{key: games, operator: Exists}, {key: spot, operator: Exists, effect: NoExecute, tolerationSeconds: 60}]
  initContainers: [{name: wait, image: wait}]
  containers:
  - name: game
    image: "game:latest"
    env: [{name: MODE, value: ranked}]
    resources:
      requests: {memory: 1Gi}
      limits: {memory: 1Gi}
---
apiVersion: v1
kind: Pod
spec:
  schedulingGates: [{name: quota}, {name: region}]
  nodeSelector: {pool: games}
  containers: [{name: game, image: "game:1"}]
---
apiVersion: v1
kind: Service
spec:
  type: ClusterIP
  clusterIP: None
  selector: {app: saves}
  ports: [{port: 80}]
---
apiVersion: v1
kind: Service
spec:
  type: LoadBalancer
  loadBalancerClass: edge
  ipFamilies: [IPv4]
  allocateLoadBalancerNodePorts: false
  ports: [{port: 80}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  annotations: {volume.beta.kubernetes.io/storage-class: fast}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: fast
  volumeMode: Filesystem
  volumeName: saves
  selector:
    matchLabels: {tier: back}
  dataSource: {kind: PersistentVolumeClaim, name: template}
  resources:
    requests: {storage: 2Gi}
---
apiVersion: v1
kind: PersistentVolume
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 2Gi}
  volumeMode: Filesystem
  storageClassName: fast
  persistentVolumeReclaimPolicy: Retain
  mountOptions: [noatime]
  csi:
    driver: disks
    volumeHandle: saves
    readOnly: false
    volumeAttributes: {tier: ssd}
    controllerExpandSecretRef: {name: disks, namespace: default}
  nodeAffinity:
    required:
      nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a, b]}]}]
---
apiVersion: v1
kind: ConfigMap
immutable: true
data: {mode: ranked, map: harbour}
binaryData: {key: YWJj}
---
apiVersion: v1
kind: Secret
type: Opaque
immutable: true
data: {first: YWJj}
stringData: {second: text}
---
apiVersion: v1
kind: ResourceQuota
spec:
  hard: {pods: "5"}
  scopes: [NotTerminating, NotBestEffort]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
subjects: [{kind: ServiceAccount, name: lobby}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reader}
subjects: [{kind: Group, name: games}]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
provisioner: disks
reclaimPolicy: Delete
volumeBindingMode: Immediate
allowVolumeExpansion: true
parameters: {tier: ssd, zone: a}
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
spec:
  attachRequired: true
  podInfoOnMount: false
  volumeLifecycleModes: [Persistent]
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
driverName: disks
parameters: {iops: fast, tier: ssd}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
value: 100
preemptionPolicy: PreemptLowerPriority
description: games
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
handler: sandbox
scheduling:
  nodeSelector: {pool: sandbox}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
spec:
  controller: games.example/edge
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
addressType: IPv4
endpoints: []
ports: [{name: game, port: 7777}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
spec:
  spec:
    devices:
      requests: [{name: gpu, exactly: {deviceClassName: gpu, allocationMode: ExactCount, count: 1}}]
---
apiVersion: games.example/v1
kind: Ladder
spec: {region: eu, season: 4, mode: ranked, title: spring, maps: [harbour, dunes]}
