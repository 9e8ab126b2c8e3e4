# RBAC, and the requests for certificates and reviews.
types:
  AggregationRule:
    clusterRoleSelectors: required min_items=1
  RoleBinding: &binding
    roleRef: required
  ClusterRoleBinding: *binding
  RoleRef:
    apiGroup: enum=rbac.authorization.k8s.io
    kind: enum=Role,ClusterRole
    name: format=path-segment
  Subject:
    kind: enum=ServiceAccount,User,Group

  CertificateSigningRequest: &specified
    spec: required
  CertificateSigningRequestSpec:
    expirationSeconds: min=600
    request: required
    signerName: required pattern=^[^/]+\.[^/]+/[^/]+$ ; a domain and a path, such as example.com/signer
    usages: >-
      required min_items=1 unique=.
      pattern=^(any|signing|digital\x20signature|content\x20commitment|(key|data)\x20encipherment|key\x20agreement|(cert|crl)\x20sign|(en|de)cipher\x20only|(server|client)\x20auth|(code|ocsp)\x20signing|email\x20protection|s/mime|ipsec\x20(end\x20system|tunnel|user)|timestamping|(microsoft|netscape)\x20sgc)$
      ; a key usage such as "digital signature", "key encipherment", "server auth" or "client auth"
  TokenReview: *specified
  SubjectAccessReview: *specified
  SelfSubjectAccessReview: *specified
  LocalSubjectAccessReview: *specified
