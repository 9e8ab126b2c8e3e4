# Services, their endpoints, Ingresses and network policies.
types:
  ServiceSpec:
    clusterIPs: max_items=2
    externalIPs: format=ip as=ExternalIPs
    healthCheckNodePort: min=1 max=65535
    ipFamilies: enum=IPv4,IPv6 unique=.
    loadBalancerClass: format=qualified-name
    ports: unique=name
    selector: as=Labels
    trafficDistribution: enum=PreferClose,PreferSameZone,PreferSameNode
  ServicePort:
    name: format=dns-label
    appProtocol: format=qualified-name
    port: required min=1 max=65535
    targetPort: min=1 max=65535 format=port-name
  ServiceCIDR: &specified
    spec: required
  ServiceCIDRSpec:
    cidrs: required min_items=1 max_items=2 format=cidr
  IPAddress: *specified
  ParentReference:
    group: format=dns-subdomain
    name: format=path-segment
    namespace: format=path-segment
    resource: format=path-segment

  EndpointAddress:
    hostname: format=dns-label
    ip: required format=ip
    nodeName: format=dns-subdomain
  EndpointPort:
    name: format=dns-label
    appProtocol: format=qualified-name
    port: required min=1 max=65535
  EndpointSlice:
    addressType: enum=IPv4,IPv6,FQDN
    endpoints: max_items=1000
    ports: max_items=20000
  Endpoint:
    addresses: max_items=100
    hostname: format=dns-label
    nodeName: format=dns-subdomain
  EndpointHints:
    forNodes: max_items=8 unique=name
    forZones: max_items=8 unique=name
  ForNode:
    name: required format=dns-subdomain
  ForZone:
    name: format=label-value
  discoveryEndpointPort:
    name: string format=dns-label # no longer a pointer, since "" is legal
    appProtocol: format=qualified-name

  Ingress: *specified
  IngressSpec:
    ingressClassName: format=dns-subdomain
  IngressTLS:
    hosts: format=host
    secretName: format=dns-subdomain
  IngressRule:
    host: format=host
  HTTPIngressRuleValue:
    paths: required min_items=1
  HTTPIngressPath:
    backend: required
    pathType: required enum=Exact,Prefix,ImplementationSpecific
  IngressBackend:
    resource: IngressResource
  IngressResource:
    apiGroup: string pointer format=dns-subdomain
    kind: string required format=path-segment
    name: string required format=path-segment
  IngressServiceBackend:
    name: required format=dns-label
    port: required
  ServiceBackendPort:
    name: format=port-name
    number: min=1 max=65535
  IngressClass: *specified
  IngressClassSpec:
    controller: required max_length=250 format=domain-path
  IngressClassParametersReference:
    apiGroup: format=dns-subdomain
    kind: format=path-segment
    name: format=path-segment
    namespace: format=dns-label
    scope: enum=Cluster,Namespace

  NetworkPolicySpec:
    policyTypes: max_items=2
  NetworkPolicyPort:
    endPort: min=1 max=65535
    port: min=1 max=65535 format=port-name
  IPBlock:
    cidr: format=cidr
    except: format=cidr
