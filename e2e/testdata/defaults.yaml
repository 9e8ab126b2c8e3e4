# Valid objects that leave out as much as they can, or that write a value on which a default depends.
apiVersion: v1
kind: Pod
metadata: {name: bare}
spec:
  containers: [{name: game, image: arena}]
---
apiVersion: v1
kind: Pod
metadata: {name: spellings}
spec:
  hostNetwork: false
  tolerations: [{key: node.kubernetes.io/not-ready, operator: Exists}]
  initContainers: [{name: fetch, image: "registry.example:5000/fetch", resources: {limits: {cpu: 0.5, memory: 1024Mi}}}]
  containers:
  - name: game
    image: registry.example/arena:latest
    resources: {limits: {cpu: 0.0001, memory: 1e9}}
    livenessProbe: {httpGet: {port: 80}}
    readinessProbe: {grpc: {port: 81}}
  volumes:
  - name: empty
  - {name: rules, configMap: {name: rules}}
  - {name: keys, secret: {secretName: keys}}
  - {name: about, downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}}
  - {name: token, projected: {sources: [{serviceAccountToken: {path: token}}]}}
  - {name: logs, hostPath: {path: /var/log}}
  - {name: azure, azureDisk: {diskName: maps, diskURI: "https://disks.example/maps"}}
  - {name: iscsi, iscsi: {targetPortal: "192.0.2.1:3260", iqn: "iqn.2031-04.com.example:maps", lun: 1}}
  - {name: rbd, rbd: {monitors: ["192.0.2.1:6789"], image: maps}}
  - {name: scale-io, scaleIO: {gateway: "https://192.0.2.1/api", system: games, volumeName: maps, secretRef: {name: keys}}}
---
apiVersion: v1
kind: Pod
metadata: {name: shared}
spec:
  resources: {limits: {cpu: "1", memory: 4Gi}}
  containers: [{name: game, image: "arena:2", resources: {limits: {memory: 1Gi, hugepages-2Mi: 4Mi}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: bare}
spec:
  selector: {matchLabels: {app: a}}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a, resources: {limits: {cpu: 1}}}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: stopped}
spec:
  replicas: 0
  revisionHistoryLimit: 0
  strategy: {type: Recreate}
  selector: {matchLabels: {app: a}}
  template: {metadata: {labels: {app: a}}, spec: {hostNetwork: true, containers: [{name: a, image: a, ports: [{containerPort: 80}]}]}}
status: {replicas: 3}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: bare}
spec:
  selector: {matchLabels: {app: a}}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: rolling}
spec:
  updateStrategy: {type: RollingUpdate}
  persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}
  selector: {matchLabels: {app: a}}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
  volumeClaimTemplates:
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}, dataSource: {kind: PersistentVolumeClaim, name: maps}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: bare}
spec:
  selector: {matchLabels: {app: a}}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: bare}
spec:
  selector: {matchLabels: {app: a}}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: bare}
spec:
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: bare}
spec:
  template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: indexed}
spec:
  completionMode: Indexed
  completions: 3
  backoffLimitPerIndex: 1
  podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}
  template: {metadata: {labels: {app: a}}, spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: manual, labels: {team: a}}
spec:
  parallelism: 2
  manualSelector: true
  selector: {matchLabels: {app: a}}
  template: {metadata: {labels: {app: a}}, spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: bare}
spec:
  schedule: "@daily"
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}
---
apiVersion: v1
kind: Service
metadata: {name: bare}
spec: {ports: [{port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: sticky}
spec: {type: NodePort, sessionAffinity: ClientIP, selector: {app: a}, ports: [{port: 80, targetPort: ""}]}
---
apiVersion: v1
kind: Service
metadata: {name: balanced}
spec: {type: LoadBalancer, externalTrafficPolicy: Local, selector: {app: a}, ports: [{port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: direct}
spec: {type: LoadBalancer, allocateLoadBalancerNodePorts: false, selector: {app: a}, ports: [{port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: headless}
spec: {clusterIP: None}
