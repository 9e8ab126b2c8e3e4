# Admission webhooks and policies.
types:
  ValidatingWebhookConfiguration: &webhooks
    webhooks: unique=name
  MutatingWebhookConfiguration: *webhooks
  ValidatingWebhook: &webhook
    name: required format=dns-subdomain pattern=\..*\. ; a domain of at least three parts, such as pods.example.com
    admissionReviewVersions: required min_items=1 unique=. format=dns1035-label as=ReviewVersions
    clientConfig: required
    matchConditions: &conditions max_items=64 unique=name
    sideEffects: required enum=None,NoneOnDryRun
    timeoutSeconds: min=1 max=30
  MutatingWebhook: *webhook
  WebhookClientConfig:
    url: >-
      pattern=^(?i:https)://[^/?#@]+(/[^?#]*)?\??#?$
      ; an https:// URL with a host, and without a user, a query or a fragment
  ServiceReference:
    name: required
    namespace: required
    path: >-
      pattern=^(/[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)*/?$
      ; an absolute path whose parts hold lower-case letters, digits and inner "-" and "."
    port: min=1 max=65535
  RuleWithOperations:
    apiGroups: &list required min_items=1 as=WildcardList
    apiVersions: &versions required min_items=1 as=WildcardList pattern=(?s). ; a version such as v1
    operations: *list
    resources: &resources required min_items=1 as=AdmissionResources pattern=(?s). ; a resource such as pods
  NamedRuleWithOperations:
    apiGroups: *list
    apiVersions: *versions
    operations: *list
    resourceNames: unique=. format=path-segment
    resources: *resources
  MatchCondition:
    name: required format=qualified-name
    expression: &expression required pattern=\S ; a CEL expression

  ValidatingAdmissionPolicy: &specified
    spec: required
  ValidatingAdmissionPolicySpec:
    auditAnnotations: max_items=20 unique=key
    matchConditions: *conditions
    matchConstraints: required
  MutatingAdmissionPolicy: *specified
  MutatingAdmissionPolicySpec:
    matchConditions: *conditions
    matchConstraints: required
    mutations: required min_items=1
  ParamKind:
    apiVersion: >-
      required pattern=^(([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?/)?[a-z]([-a-z0-9]{0,61}[a-z0-9])?$
      ; VERSION or GROUP/VERSION, in lower case
    kind: required pattern=(?i)^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$ ; a kind of up to 63 letters, digits and inner "-"
  Variable:
    name: required pattern=^[_a-zA-Z][_a-zA-Z0-9]*$ ; a CEL identifier
    expression: *expression
  Validation:
    expression: *expression
    message: pattern=^\s*\S[^\r\n]*\s*$ ; one line of text
    messageExpression: pattern=\S ; a CEL expression
    reason: enum=Forbidden,Invalid,RequestEntityTooLarge
  AuditAnnotation:
    key: required format=label-value
    valueExpression: *expression
  ValidatingAdmissionPolicyBinding: *specified
  ValidatingAdmissionPolicyBindingSpec:
    policyName: format=dns-subdomain
    validationActions: unique=.
  MutatingAdmissionPolicyBinding: *specified
  MutatingAdmissionPolicyBindingSpec:
    policyName: required format=dns-subdomain
  ParamRef:
    name: format=path-segment
    parameterNotFoundAction: required enum=Allow,Deny
