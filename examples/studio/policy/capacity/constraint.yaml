apiVersion: constraints.gatekeeper.sh/v1beta1
kind: MaxCapacity
metadata:
  name: rooms
spec:
  match:
    kinds:
    - {apiGroups: [agones.dev], kinds: [Fleet]}
  parameters:
    max: 100
