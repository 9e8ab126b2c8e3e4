apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  labels:
    region: {{ .Values.region }}
    tier: {{ .Values.tier }}
