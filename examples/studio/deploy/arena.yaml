apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: arena
  namespace: games
  labels: {team: arena}
spec:
  replicas: 3
  template:
    spec:
      ports:
      - {name: game, containerPort: 7777}
      counters:
        rooms: {capacity: 100}
      template:
        spec:
          containers:
          - name: game
            image: registry.example/arena:1.4.0
