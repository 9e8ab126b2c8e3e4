# Valid objects of the built-in kinds, for Kubernetes 1.34. Pod templates are minimal: pods.yaml covers those.
apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels:
    pod-security.kubernetes.io/enforce: baseline
    pod-security.kubernetes.io/enforce-version: v1.30
    pod-security.kubernetes.io/warn: restricted
  annotations: {team.example/owner: payments}
spec: {finalizers: [kubernetes]}
---
apiVersion: v1
kind: Service
metadata: {name: till}
spec:
  type: ClusterIP
  selector: {app: till}
  ipFamilyPolicy: PreferDualStack
  ipFamilies: [IPv4]
  externalIPs: [192.0.2.10]
  internalTrafficPolicy: Local
  trafficDistribution: PreferClose
  sessionAffinity: ClientIP
  sessionAffinityConfig: {clientIP: {timeoutSeconds: 600}}
  ports:
  - {name: web, port: 80, targetPort: web, protocol: TCP, appProtocol: kubernetes.io/h2c}
  - {name: stats, port: 8125, targetPort: 9125, protocol: UDP}
---
apiVersion: v1
kind: Service
metadata: {name: door}
spec:
  type: LoadBalancer
  selector: {app: door}
  loadBalancerClass: net.example/edge
  loadBalancerSourceRanges: [198.51.100.0/24]
  allocateLoadBalancerNodePorts: true
  externalTrafficPolicy: Local
  healthCheckNodePort: 31999
  ports:
  - {name: tls, port: 443, nodePort: 30443}
  - {name: web, port: 80, nodePort: 30080}
---
apiVersion: v1
kind: Service
metadata: {name: peers}
spec: {clusterIP: None, clusterIPs: [None], publishNotReadyAddresses: true, selector: {app: ledger}}
---
apiVersion: v1
kind: Service
metadata: {name: bank}
spec: {type: ExternalName, externalName: bank.example}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: legacy-1, labels: {kubernetes.io/service-name: legacy}}
addressType: IPv4
ports: [{name: sql, port: 5432, protocol: TCP}, {name: admin, port: 8008, appProtocol: http}]
endpoints:
- addresses: [192.0.2.20]
  hostname: one
  nodeName: node-a
  zone: north
  conditions: {ready: true}
  hints: {forZones: [{name: north}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: shop}
spec:
  ingressClassName: edge
  defaultBackend: {resource: {apiGroup: store.example, kind: Bucket, name: pages}}
  tls: [{hosts: [shop.example, "*.shop.example"], secretName: shop-tls}]
  rules:
  - host: shop.example
    http:
      paths:
      - {path: /pay, pathType: Prefix, backend: {service: {name: till, port: {name: web}}}}
      - {path: /health, pathType: Exact, backend: {service: {name: till, port: {number: 80}}}}
  - host: "*.shop.example"
    http:
      paths:
      - {path: /, pathType: ImplementationSpecific, backend: {service: {name: door, port: {number: 443}}}}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: edge}
spec:
  controller: net.example/edge
  parameters: {apiGroup: net.example, kind: EdgeSettings, name: edge, scope: Namespace, namespace: shop}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: till}
spec:
  podSelector: {matchLabels: {app: till}}
  policyTypes: [Ingress, Egress]
  ingress:
  - from:
    - ipBlock: {cidr: 10.8.0.0/16, except: [10.8.4.0/24]}
    - namespaceSelector: {matchExpressions: [{key: team, operator: In, values: [payments]}]}
      podSelector: {matchLabels: {app: door}}
    ports: [{protocol: TCP, port: web}]
  egress:
  - to: [{ipBlock: {cidr: "2001:db8::/32"}}]
    ports: [{protocol: UDP, port: 5000, endPort: 5100}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: till}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: till}
  minReplicas: 2
  maxReplicas: 12
  metrics:
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}
  - type: ContainerResource
    containerResource: {name: memory, container: till, target: {type: AverageValue, averageValue: 300Mi}}
  - {type: Pods, pods: {metric: {name: orders}, target: {type: AverageValue, averageValue: "40"}}}
  - type: Object
    object:
      describedObject: {apiVersion: networking.k8s.io/v1, kind: Ingress, name: shop}
      metric: {name: hits}
      target: {type: Value, value: 2k}
  - type: External
    external: {metric: {name: backlog, selector: {matchLabels: {queue: orders}}}, target: {type: Value, value: "90"}}
  behavior:
    scaleUp: {selectPolicy: Max, policies: [{type: Percent, value: 50, periodSeconds: 30}]}
    scaleDown: {stabilizationWindowSeconds: 240, policies: [{type: Pods, value: 1, periodSeconds: 90}]}
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: door}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: door}
  minReplicas: 1
  maxReplicas: 4
  targetCPUUtilizationPercentage: 60
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: till}
spec: {minAvailable: 50%, unhealthyPodEvictionPolicy: AlwaysAllow, selector: {matchLabels: {app: till}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: ledger}
spec: {maxUnavailable: 1, selector: {matchExpressions: [{key: ledger, operator: Exists}]}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: ledger-csi}
spec:
  capacity: {storage: 20Gi}
  accessModes: [ReadWriteOncePod]
  persistentVolumeReclaimPolicy: Retain
  storageClassName: fast
  volumeMode: Filesystem
  mountOptions: [noatime]
  claimRef: {namespace: shop, name: ledger}
  csi:
    driver: disk.store.example
    volumeHandle: disk-17
    fsType: ext4
    volumeAttributes: {tier: gold}
    nodePublishSecretRef: {name: disk, namespace: shop}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: ledger-local}
spec:
  capacity: {storage: 100Gi}
  accessModes: [ReadWriteOnce]
  volumeMode: Block
  local: {path: /dev/disk/ledger}
  nodeAffinity:
    required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-a]}]}]}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: pictures}
spec:
  capacity: {storage: 1Ti}
  accessModes: [ReadWriteMany, ReadOnlyMany]
  nfs: {server: files.example, path: /pictures, readOnly: true}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: ledger}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: fast
  volumeMode: Filesystem
  volumeName: ledger-csi
  selector: {matchLabels: {tier: gold}}
  resources: {requests: {storage: 20Gi}, limits: {storage: 40Gi}}
  dataSource: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: monday}
  dataSourceRef: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: monday}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: disk.store.example
parameters: {tier: gold}
reclaimPolicy: Delete
allowVolumeExpansion: true
mountOptions: [noatime]
volumeBindingMode: WaitForFirstConsumer
allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [north, south]}]}]
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: disk.store.example}
spec:
  attachRequired: true
  podInfoOnMount: true
  fsGroupPolicy: File
  volumeLifecycleModes: [Persistent, Ephemeral]
  tokenRequests: [{audience: disks, expirationSeconds: 3600}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: till}
automountServiceAccountToken: false
imagePullSecrets: [{name: registry}]
secrets: [{name: till-token}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: till}
rules:
- {apiGroups: [""], resources: [configmaps], resourceNames: [prices], verbs: [get, watch]}
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "shop:watcher"}
rules:
- {apiGroups: [apps], resources: [deployments, deployments/scale], verbs: [list]}
- {nonResourceURLs: [/metrics], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: shop-all}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {shop.example/aggregate: "true"}}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: till}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: till}
subjects:
- {kind: ServiceAccount, name: till}
- {kind: User, apiGroup: rbac.authorization.k8s.io, name: clerk@shop.example}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: watchers}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "shop:watcher"}
subjects:
- {kind: ServiceAccount, name: till, namespace: shop}
- {kind: Group, apiGroup: rbac.authorization.k8s.io, name: auditors}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: prices
  finalizers: [shop.example/keep]
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: till, uid: 00000000-0000-4000-8000-000000000001}]
immutable: true
data: {prices.ini: "tea=3\n", CURRENCY: EUR}
binaryData: {logo.bin: AAEC}
---
apiVersion: v1
kind: Secret
metadata: {name: plain}
type: Opaque
immutable: true
data: {word: c2FtcGxl}
stringData: {other.txt: sample}
---
apiVersion: v1
kind: Secret
metadata: {name: shop-tls}
type: kubernetes.io/tls
data: {tls.crt: c2FtcGxl, tls.key: c2FtcGxl}
---
apiVersion: v1
kind: Secret
metadata: {name: registry}
type: kubernetes.io/dockerconfigjson
stringData: {.dockerconfigjson: '{"auths":{}}'}
---
apiVersion: v1
kind: Secret
metadata: {name: old-registry}
type: kubernetes.io/dockercfg
data: {.dockercfg: e30=}
---
apiVersion: v1
kind: Secret
metadata: {name: login}
type: kubernetes.io/basic-auth
stringData: {username: clerk}
---
apiVersion: v1
kind: Secret
metadata: {name: deploy}
type: kubernetes.io/ssh-auth
stringData: {ssh-privatekey: sample}
---
apiVersion: v1
kind: Secret
metadata: {name: till-token, annotations: {kubernetes.io/service-account.name: till}}
type: kubernetes.io/service-account-token
---
apiVersion: v1
kind: Secret
metadata: {name: bootstrap-token-sample}
type: bootstrap.kubernetes.io/token
stringData: {token-id: sample, token-secret: samplesamplesamp}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: till}
spec:
  replicas: 3
  minReadySeconds: 10
  progressDeadlineSeconds: 300
  revisionHistoryLimit: 4
  paused: false
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}}
  selector: {matchLabels: {app: till}, matchExpressions: [{key: canary, operator: DoesNotExist}]}
  template:
    metadata: {labels: {app: till}}
    spec: {containers: [{name: till, image: registry.example/till:1, ports: [{name: web, containerPort: 8080}]}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: ledger}
spec:
  serviceName: peers
  replicas: 3
  minReadySeconds: 5
  revisionHistoryLimit: 2
  podManagementPolicy: Parallel
  ordinals: {start: 1}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}
  selector: {matchLabels: {app: ledger}}
  template:
    metadata: {labels: {app: ledger}}
    spec:
      containers: [{name: ledger, image: registry.example/ledger:1, volumeMounts: [{name: data, mountPath: /data}]}]
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], storageClassName: fast, resources: {requests: {storage: 5Gi}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: logs}
spec:
  minReadySeconds: 5
  revisionHistoryLimit: 2
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: 10%}}
  selector: {matchLabels: {app: logs}}
  template:
    metadata: {labels: {app: logs}}
    spec: {containers: [{name: logs, image: registry.example/logs:1}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: stocktake}
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 2
  backoffLimitPerIndex: 1
  maxFailedIndexes: 3
  activeDeadlineSeconds: 900
  ttlSecondsAfterFinished: 60
  podReplacementPolicy: Failed
  successPolicy: {rules: [{succeededIndexes: "0,2-4", succeededCount: 2}]}
  podFailurePolicy:
    rules:
    - {action: FailIndex, onExitCodes: {containerName: count, operator: In, values: [3, 42]}}
    - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
  template:
    spec: {restartPolicy: Never, containers: [{name: count, image: registry.example/count:1}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  backoffLimit: 2
  suspend: true
  manualSelector: true
  selector: {matchLabels: {job: migrate}}
  template:
    metadata: {labels: {job: migrate}}
    spec: {restartPolicy: OnFailure, containers: [{name: migrate, image: registry.example/migrate:1}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: receipts}
spec:
  schedule: 15 3 * * 1-5
  timeZone: Europe/Lisbon
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 120
  successfulJobsHistoryLimit: 2
  failedJobsHistoryLimit: 5
  suspend: false
  jobTemplate:
    metadata: {labels: {job: receipts}}
    spec:
      backoffLimit: 1
      completionMode: Indexed
      completions: 2
      template:
        spec: {restartPolicy: Never, containers: [{name: send, image: registry.example/send:1}]}
---
apiVersion: v1
kind: LimitRange
metadata: {name: sizes}
spec:
  limits:
  - type: Container
    min: {cpu: 50m}
    defaultRequest: {cpu: 200m, memory: 128Mi}
    default: {cpu: 500m, memory: 256Mi}
    max: {cpu: "2", memory: 2Gi}
    maxLimitRequestRatio: {cpu: "4"}
  - {type: Pod, max: {memory: 4Gi}}
  - {type: PersistentVolumeClaim, min: {storage: 1Gi}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: compute}
spec:
  hard: {pods: "40", requests.cpu: "20", limits.memory: 64Gi}
  scopes: [NotTerminating, NotBestEffort]
  scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [urgent]}]}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: objects}
spec:
  hard: {count/jobs.batch: "30", services.loadbalancers: "1", requests.storage: 500Gi}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: urgent}
value: 90000
globalDefault: false
preemptionPolicy: Never
description: For the tills.
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: boxed}
handler: boxed
overhead: {podFixed: {cpu: 100m, memory: 64Mi}}
scheduling:
  nodeSelector: {runtime.example/boxed: "true"}
  tolerations: [{key: boxed, operator: Equal, value: only, effect: NoSchedule}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: prices}
webhooks:
- name: prices.shop.example
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Fail
  matchPolicy: Equivalent
  timeoutSeconds: 5
  clientConfig: {caBundle: c2FtcGxl, service: {namespace: shop, name: prices, path: /check, port: 8443}}
  namespaceSelector: {matchLabels: {team: payments}}
  matchConditions: [{name: named, expression: "object.metadata.name != 'skip'"}]
  rules: [{apiGroups: [shop.example], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [prices], scope: Namespaced}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: stamps}
webhooks:
- name: stamps.shop.example
  admissionReviewVersions: [v1, v1beta1]
  sideEffects: NoneOnDryRun
  failurePolicy: Ignore
  reinvocationPolicy: IfNeeded
  clientConfig: {url: "https://stamps.example/stamp"}
  objectSelector: {matchExpressions: [{key: stamp, operator: NotIn, values: [never]}]}
  rules: [{apiGroups: [shop.example], apiVersions: ["*"], operations: ["*"], resources: [orders, orders/status]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: few-replicas}
spec:
  failurePolicy: Fail
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]
  matchConditions: [{name: scaled, expression: has(object.spec.replicas)}]
  variables: [{name: most, expression: int(params.data.most)}]
  validations:
  - expression: object.spec.replicas <= variables.most
    message: too many replicas
    messageExpression: "'at most ' + string(variables.most)"
    reason: Invalid
  auditAnnotations: [{key: replicas, valueExpression: string(object.spec.replicas)}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: few-replicas}
spec:
  policyName: few-replicas
  validationActions: [Deny, Audit]
  paramRef: {name: bounds, namespace: shop, parameterNotFoundAction: Deny}
  matchResources: {matchPolicy: Exact, namespaceSelector: {matchLabels: {team: payments}}}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: tills}
spec:
  matchingPrecedence: 800
  priorityLevelConfiguration: {name: tills}
  distinguisherMethod: {type: ByUser}
  rules:
  - subjects: [{kind: ServiceAccount, serviceAccount: {namespace: shop, name: till}}]
    resourceRules: [{verbs: [list], apiGroups: [""], resources: [configmaps], namespaces: [shop]}]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: tills}
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 10
    lendablePercent: 30
    limitResponse: {type: Queue, queuing: {queues: 16, handSize: 4, queueLengthLimit: 50}}
---
apiVersion: v1
kind: Service
metadata: {name: relay, annotations: {service.kubernetes.io/topology-mode: Auto}}
spec:
  type: NodePort
  externalTrafficPolicy: Cluster
  ipFamilyPolicy: SingleStack
  ipFamilies: [IPv4]
  clusterIP: 10.0.0.77
  clusterIPs: [10.0.0.77]
  sessionAffinity: None
  ports:
  - {name: tcp, port: 53, nodePort: 30053, targetPort: 5353}
  - {name: udp, port: 53, nodePort: 30053, protocol: UDP}
---
apiVersion: v1
kind: Service
metadata: {name: mirror}
spec: {type: ExternalName, externalName: mirror.example., ports: [{port: 443}], internalTrafficPolicy: Cluster}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: six}
addressType: IPv6
ports: [{port: 80}]
endpoints: [{addresses: ["2001:db8::7"], targetRef: {kind: Pod, name: six}, hints: {forNodes: [{name: node-a}]}}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: named}
addressType: FQDN
endpoints: [{addresses: [db.example]}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: plain, annotations: {kubernetes.io/ingress.class: edge}}
spec:
  ingressClassName: edge
  defaultBackend: {service: {name: pages, port: {number: 80}}}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: wide}
spec: {controller: net.example/wide, parameters: {kind: ConfigMap, name: wide, scope: Cluster}}
---
apiVersion: networking.k8s.io/v1
kind: ServiceCIDR
metadata: {name: more}
spec: {cidrs: [10.9.0.0/24, "fd00:9::/112"]}
---
apiVersion: networking.k8s.io/v1
kind: IPAddress
metadata: {name: 10.9.0.4}
spec: {parentRef: {group: net.example, resource: gateways, name: edge, namespace: shop}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: six}
spec:
  podSelector: {matchLabels: {app: six}}
  egress:
  - to: [{ipBlock: {cidr: "2001:db8::/32", except: ["2001:db8:1::/48"]}}, {ipBlock: {cidr: 0.0.0.0/0, except: [10.0.0.0/8]}}]
    ports: [{port: 443}, {protocol: SCTP}]
---
apiVersion: v1
kind: Node
metadata: {name: node-a}
spec:
  podCIDRs: [10.7.0.0/24]
  providerID: metal://a
  taints: [{key: games.example/only, value: "true", effect: NoSchedule}, {key: draining, effect: NoExecute}]
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: scratch}
spec:
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteOnce]
  persistentVolumeReclaimPolicy: Recycle
  hostPath: {path: /scratch, type: DirectoryOrCreate}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: block}
spec:
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteOnce]
  iscsi: {targetPortal: "192.0.2.9:3260", iqn: "iqn.2031-04.com.example:disk", lun: 1, chapAuthSession: true, secretRef: {name: chap}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: tiered}
spec:
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteOnce]
  volumeAttributesClassName: gold
  csi:
    driver: disk.store.example
    volumeHandle: disk-18
    nodeStageSecretRef: {name: disk}
    controllerExpandSecretRef: {name: disk, namespace: shop}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: gold}
driverName: disk.store.example
parameters: {iops: "4000"}
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: node-a}
spec: {drivers: [{name: disk.store.example, nodeID: a-1, topologyKeys: [store.example/zone], allocatable: {count: 16}}]}
---
apiVersion: storage.k8s.io/v1
kind: CSIStorageCapacity
metadata: {name: north}
storageClassName: fast
capacity: 4Ti
nodeTopology: {matchLabels: {zone: north}}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: ledger}
spec: {attacher: disk.store.example, nodeName: node-a, source: {persistentVolumeName: ledger-csi}}
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: leader}
spec: {holderIdentity: one, leaseDurationSeconds: 15, leaseTransitions: 2, renewTime: "2030-01-01T00:00:00.000000Z"}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: old}
spec:
  scaleTargetRef: {apiVersion: v1, kind: ReplicationController, name: old}
  maxReplicas: 3
  metrics:
  - type: Pods
    pods:
      metric: {name: players, selector: {matchExpressions: [{key: mode, operator: In, values: [ranked]}]}}
      target: {type: AverageValue, averageValue: "8"}
---
apiVersion: v1
kind: LimitRange
metadata: {name: devices}
spec:
  limits:
  - {type: Container, default: {example.com/gpu: "1"}, defaultRequest: {example.com/gpu: "1"}, min: {memory: 1Mi}, max: {memory: 1Gi}}
  - {type: PersistentVolumeClaim, min: {storage: 1Gi}, max: {storage: 1Ti}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: idle}
spec:
  hard: {pods: "5", requests.example.com/gpu: "2", count/secrets: "9"}
  scopeSelector: {matchExpressions: [{scopeName: BestEffort, operator: Exists}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: handed-over}
spec:
  managedBy: queue.example/dispatcher
  completionMode: Indexed
  successPolicy: {rules: [{succeededCount: 1}]}
  template:
    spec: {restartPolicy: Never, containers: [{name: work, image: registry.example/work:1}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: by-label}
spec:
  policyName: few-replicas
  validationActions: [Warn]
  paramRef: {selector: {matchLabels: {bounds: "true"}}, parameterNotFoundAction: Allow}
  matchResources:
    excludeResourceRules:
    - {apiGroups: ["*"], apiVersions: ["*"], operations: [DELETE], resources: ["*", pods/log], resourceNames: [keep]}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: health}
spec:
  priorityLevelConfiguration: {name: exempt}
  rules:
  - subjects: [{kind: Group, group: {name: "system:unauthenticated"}}, {kind: User, user: {name: prober}}]
    nonResourceRules: [{verbs: ["*"], nonResourceURLs: [/healthz, "/livez/*"]}]
    resourceRules: [{verbs: [get], apiGroups: ["*"], resources: [nodes], clusterScope: true}]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: impatient}
spec: {type: Limited, limited: {borrowingLimitPercent: 20, limitResponse: {type: Reject}}}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu.example.com}
spec:
  selectors: [{cel: {expression: 'device.driver == "gpu.example.com"'}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: two-gpus}
spec:
  metadata: {labels: {app: render}}
  spec:
    devices:
      requests:
      - {name: main, exactly: {deviceClassName: gpu.example.com, allocationMode: ExactCount, count: 2}}
      - {name: spare, firstAvailable: [{name: big, deviceClassName: gpu.example.com, allocationMode: All}]}
      constraints: [{requests: [main, spare/big], matchAttribute: gpu.example.com/model}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: one-gpu}
spec:
  devices:
    requests: [{name: main, exactly: {deviceClassName: gpu.example.com}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: node-a-gpus}
spec:
  driver: gpu.example.com
  nodeName: node-a
  pool: {name: node-a, generation: 1, resourceSliceCount: 1}
  devices: [{name: gpu-0, attributes: {model: {string: big}}, capacity: {memory: {value: 16Gi}}}]
