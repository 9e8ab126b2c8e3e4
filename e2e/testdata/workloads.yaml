# Valid objects of the kinds around Pods, as starting points for mutations.
apiVersion: apps/v1
kind: Deployment
metadata: {name: lobby, finalizers: [example.com/drain]}
spec:
  replicas: 2
  minReadySeconds: 10
  progressDeadlineSeconds: 300
  revisionHistoryLimit: 3
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}}
  selector:
    matchLabels: {app: lobby}
    matchExpressions: [{key: tier, operator: In, values: [web]}, {key: canary, operator: DoesNotExist}]
  template:
    metadata: {labels: {app: lobby, tier: web}}
    spec:
      restartPolicy: Always
      containers: [{name: lobby, image: registry.example/lobby:1.4, ports: [{name: web, containerPort: 8080}]}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: ranks}
spec:
  serviceName: ranks
  podManagementPolicy: Parallel
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}
  selector: {matchLabels: {app: ranks}}
  template:
    metadata: {labels: {app: ranks}}
    spec:
      containers: [{name: ranks, image: registry.example/ranks:3, volumeMounts: [{name: data, mountPath: /data}]}]
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: maps}
spec:
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  selector: {matchLabels: {app: maps}}
  template:
    metadata: {labels: {app: maps}}
    spec:
      containers: [{name: maps, image: registry.example/maps:3}]
---
apiVersion: v1
kind: ReplicationController
metadata: {name: chat}
spec:
  selector: {app: chat}
  template:
    metadata: {labels: {app: chat}}
    spec:
      containers: [{name: chat, image: registry.example/chat:1}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: seasons}
spec:
  schedule: 0 4 * * 1
  timeZone: Europe/Paris
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 60
  successfulJobsHistoryLimit: 1
  failedJobsHistoryLimit: 1
  jobTemplate:
    spec:
      completions: 2
      parallelism: 2
      completionMode: Indexed
      backoffLimit: 1
      activeDeadlineSeconds: 600
      ttlSecondsAfterFinished: 60
      podReplacementPolicy: Failed
      template:
        spec:
          restartPolicy: Never
          containers: [{name: seasons, image: registry.example/seasons:1}]
---
apiVersion: v1
kind: Service
metadata: {name: lobby}
spec:
  type: ClusterIP
  selector: {app: lobby}
  ports:
  - {name: web, port: 80, targetPort: web, protocol: TCP}
  - {name: metrics, port: 9090, targetPort: 9090}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: rules}
data: {ranked.ini: rounds=12}
binaryData: {logo.png: iVBORw==}
---
apiVersion: v1
kind: Secret
metadata: {name: keys}
data: {token: c2VjcmV0}
stringData: {user: arena}
