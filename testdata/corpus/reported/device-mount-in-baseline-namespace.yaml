apiVersion: v1
kind: Namespace
metadata:
  name: games
  labels:
    pod-security.kubernetes.io/enforce: baseline
    pod-security.kubernetes.io/warn: baseline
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
      volumes:
      - name: gpu
        hostPath: {path: /dev/dri}
      containers:
      - name: lobby
        image: registry.example/lobby:1.8
        volumeMounts:
        - {name: gpu, mountPath: /dev/dri}
