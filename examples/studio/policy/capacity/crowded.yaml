apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: crowded
spec:
  template:
    spec:
      counters:
        rooms: {capacity: 101}
