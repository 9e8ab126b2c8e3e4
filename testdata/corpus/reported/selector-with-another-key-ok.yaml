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
---
apiVersion: v1
kind: Service
metadata: {name: lobby, namespace: games}
spec:
  selector: {app: lobby}
  ports:
  - {name: adm, port: 80, targetPort: 8400}
