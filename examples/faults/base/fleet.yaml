apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: ranked-capture-the-flag-season-twelve-championship-4
spec:
  replicas: 2
  template:
    spec:
      template:
        spec:
          containers:
            - name: game
              image: registry.example/ranked:2.4
