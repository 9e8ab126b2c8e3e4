# Nodes, runtime classes and devices.
types:
  Binding:
    target: required
  NodeSpec:
    podCIDRs: max_items=2 format=cidr
    podPreemptionPolicy: since=1.37
  Taint:
    effect: required
    key: required format=qualified-name
    value: format=label-value
  RuntimeClass:
    handler: format=dns-label
  Overhead:
    podFixed: as=UnusualResources
  Scheduling:
    nodeSelector: as=Labels

  DeviceClassSpec:
    config: max_items=32
    selectors: max_items=32
  DeviceSelector:
    cel: required
  CELDeviceSelector:
    expression: max_length=10240
  DeviceClassConfiguration:
    opaque: required
  OpaqueDeviceConfiguration:
    driver: &driver >-
      max_length=63 pattern=(?i)^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
      ; a name of letters, digits and inner "-" and "."
    parameters: map[any] required
  DeviceClaim:
    config: max_items=32
    constraints: max_items=32
    requests: max_items=32 unique=name
  DeviceClaimConfiguration:
    opaque: required
    requests: &requests max_items=32 unique=. as=DeviceRequestNames
  DeviceConstraint:
    matchAttribute: >-
      pattern=(?i)^[a-z0-9]([-a-z0-9.]{0,61}[a-z0-9])?/[a-z_][a-z0-9_]{0,31}$
      ; a domain and an identifier, such as gpu.example.com/model
    requests: *requests
  DeviceRequest:
    name: format=dns-label
    firstAvailable: max_items=8 unique=name
  ExactDeviceRequest:
    allocationMode: enum=ExactCount,All
    count: min=1
    derivedAttributes: since=1.37
    deviceClassName: format=dns-subdomain
    selectors: max_items=32
  DeviceSubRequest:
    name: format=dns-label
    allocationMode: enum=ExactCount,All
    count: min=1
    derivedAttributes: since=1.37
    deviceClassName: format=dns-subdomain
    selectors: max_items=32
  ResourceSlice:
    spec: required
  ResourceSliceSpec:
    devices: max_items=128 unique=name
    driver: *driver
    nodeName: format=dns-subdomain
    pool: required
  ResourcePool:
    name: max_length=253
    generation: min=0
    resourceSliceCount: required min=1
  Device:
    name: format=dns-label
  DeviceAttribute:
    string: max_length=64
    version: max_length=64
