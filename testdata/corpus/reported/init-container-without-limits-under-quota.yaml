apiVersion: v1
kind: ResourceQuota
metadata: {name: team, namespace: games}
spec:
  hard: {limits.cpu: 8, limits.memory: 8Gi}
---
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
      initContainers:
      - name: wait
        image: registry.example/wait:1.0
      containers:
      - name: lobby
        image: registry.example/lobby:1.8
        resources:
          limits: {cpu: 500m, memory: 256Mi}
