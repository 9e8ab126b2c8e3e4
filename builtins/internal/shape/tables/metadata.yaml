# The notation is described in docs/rules-guide.md.
types:
  ObjectMeta:
    labels: as=Labels
    annotations: as=Annotations
  LabelSelector:
    matchLabels: as=Labels

  # Files that only look like objects, such as a kustomization or a Backstage
  # entity, have metadata of their own making, so both types are open.
  UnknownKind:
    metadata: UnknownKindMeta
    ...: any
  UnknownKindMeta:
    name: string
    namespace: string
    labels: map[string] as=Labels
    annotations: map[string] as=Annotations
    ...: any
