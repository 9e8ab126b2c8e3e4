apiVersion: v1
kind: Pod
metadata: {name: new-arena, namespace: games}
spec:
  containers:
  - {name: game, image: "registry.example/games/arena:latest"}
---
apiVersion: v1
kind: Pod
metadata: {name: old-arena, namespace: games}
spec:
  containers:
  - {name: game, image: "registry.example/games/arena:latest"}
