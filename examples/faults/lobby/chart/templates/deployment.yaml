apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels: {app: lobby}
  template:
    metadata:
      labels: {app: lobby}
    spec:
      containers:
      - name: lobby
        image: "{{ .Values.image.repository }}:{{ .Values.image.tag }}"
