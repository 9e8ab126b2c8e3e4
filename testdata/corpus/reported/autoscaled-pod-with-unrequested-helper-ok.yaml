apiVersion: apps/v1
kind: Deployment
metadata: {name: lobby, namespace: games}
spec:
  selector:
    matchLabels: {app: lobby}
  template:
    metadata:
      labels: {app: lobby}
    spec:
      containers:
      - name: lobby
        image: registry.example/lobby:1.8
        resources:
          requests: {cpu: 100m}
      - name: sync
        image: registry.example/sync:1.0
        resources:
          requests: {cpu: 100m}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: lobby, namespace: games}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: lobby}
  maxReplicas: 6
  metrics:
  - type: Resource
    resource:
      name: cpu
      target: {type: Utilization, averageUtilization: 70}
