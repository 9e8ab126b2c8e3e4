apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Name }}-config
data:
  server.properties: |
    log.retention.ms={{ .Params.RETENTION_MS }}
