apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: arena
spec:
  replicas: 2
  template:
    metadata:
      annotations:
        blob: <a repeated 262140 times>
    spec:
      ports:
      - name: game
        containerPort: 4100
      template:
        spec:
          containers:
          - name: arena
            image: registry.example/arena:2.4
