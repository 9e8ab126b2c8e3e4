apiVersion: v1
kind: Namespace
metadata:
  name: games
  labels: {pod-security.kubernetes.io/enforce: baseline}
