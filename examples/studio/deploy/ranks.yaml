apiVersion: batch/v1
kind: CronJob
metadata:
  name: rebuild-ranks
  namespace: games
  labels: {team: data}
spec:
  schedule: 0 4 * * *
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
          - name: ranks
            image: registry.example/ranks:latest
