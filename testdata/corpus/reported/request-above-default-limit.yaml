apiVersion: v1
kind: LimitRange
metadata: {name: team, namespace: games}
spec:
  limits:
  - type: Container
    default: {cpu: 20m}
    min: {cpu: 5m}
    max: {cpu: 2}
---
apiVersion: v1
kind: Pod
metadata: {name: probe, namespace: games}
spec:
  containers:
  - name: probe
    image: registry.example/probe:1.0
    resources:
      requests: {cpu: 600m}
