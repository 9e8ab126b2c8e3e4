apiVersion: v1
kind: Pod
metadata:
  name: warning
spec:
  containers:
  - name: game
    image: registry.example/games/arena:1
    env:
    - {name: MODE, value: duel}
    - {name: MODE, value: team}
