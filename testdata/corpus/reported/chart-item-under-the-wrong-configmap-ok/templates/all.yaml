apiVersion: v1
kind: ConfigMap
metadata: {name: lobby-users}
data: {users.toml: ""}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: lobby-main}
data: {extra.toml: ""}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: lobby}
spec:
  selector:
    matchLabels: {app: lobby}
  template:
    metadata:
      labels: {app: lobby}
    spec:
      volumes:
      - name: settings
        configMap:
          name: lobby-users
          items:
          - {key: users.toml, path: users.toml}
      containers:
      - name: lobby
        image: registry.example/lobby:1.8
        volumeMounts:
        - {name: settings, mountPath: /etc/lobby}
