apiVersion: apps/v1
kind: Deployment
metadata: {name: lobby}
spec:
  selector:
    matchLabels: {app: lobby}
  template:
    metadata:
      labels: {app: lobby, release: eu}
    spec:
      containers:
      - name: lobby
        image: registry.example/lobby:1.8
---
apiVersion: v1
kind: Service
metadata: {name: lobby}
spec:
  selector: {app: lobby, chart: lobby-0.1.0}
  ports:
  - {name: adm, port: 80, targetPort: 8400}
