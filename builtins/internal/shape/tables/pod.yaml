# What the API server demands of a Pod beyond the Go types of k8s.io/api.
types:
  PodSpec:
    containers: required min_items=1
    nodeSelector: as=Labels
