apiVersion: v1
kind: ConfigMap
metadata:
  name: error
  labels:
    build: 1.4+eu
