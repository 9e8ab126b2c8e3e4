apiVersion: v1
kind: ConfigMap
metadata:
  name: maps-a
  namespace: games
data:
  maps.jsonl: |
<    {"id":"m00000","on":"y"}\n repeated 4500 times>---
apiVersion: v1
kind: ConfigMap
metadata:
  name: maps-b
  namespace: games
data:
  maps.jsonl: |
<    {"id":"m00000","on":"y"}\n repeated 4500 times>