apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: arena
spec:
  replicas: 1
  template:
    spec:
      ports:
      - name: game
        containerPort: 7654
      counters:
        sessions:
          capacity: 8611686018427387904
      template:
        metadata:
          labels:
            build: 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08
        spec:
          containers:
          - name: game
            image: registry.example/arena:2.4
