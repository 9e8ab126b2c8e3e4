apiVersion: v1
kind: ConfigMap
metadata:
  name: maps
  namespace: games
data:
  maps.jsonl: |
<    {"id":"m00000","on":"y"}\n repeated 9000 times>