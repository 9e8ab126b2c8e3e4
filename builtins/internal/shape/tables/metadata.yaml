# The notation is described in README.md.
types:
  ObjectMeta:
    labels: as=Labels
    annotations: as=Annotations
  LabelSelector:
    matchLabels: as=Labels
  LabelSelectorRequirement:
    key: required format=qualified-name
    operator: required enum=In,NotIn,Exists,DoesNotExist
    values: format=label-value

  # Of these kinds only the metadata is checked.
  OtherBuiltIn:
    metadata: ObjectMeta
    ...: any

  # Files that only look like objects, such as a kustomization or a Backstage
  # entity, have metadata of their own making, so both types are open.
  UnknownKind:
    metadata: UnknownKindMeta
    spec: any as=TemplatedSpec if=holds-template
    ...: any
  UnknownKindMeta:
    name: string
    generateName: string
    namespace: string
    finalizers: "[]string"
    ownerReferences: "[]OwnerReference"
    labels: map[string] as=Labels
    annotations: map[string] as=Annotations
    ...: any
