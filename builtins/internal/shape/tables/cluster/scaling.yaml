# Horizontal autoscalers, disruption budgets, quotas and limit ranges.
types:
  HorizontalPodAutoscaler: &specified
    spec: required
  HorizontalPodAutoscalerSpec:
    maxReplicas: required min=1
    minReplicas: min=0
    scaleTargetRef: required
  CrossVersionObjectReference:
    apiVersion: pattern=^[^/]*/?[^/]*$ ; VERSION or GROUP/VERSION
    kind: required format=path-segment
    name: required format=path-segment
  autoscalingHorizontalPodAutoscaler: *specified
  autoscalingHorizontalPodAutoscalerSpec:
    maxReplicas: required min=1
    minReplicas: min=0
    scaleTargetRef: CrossVersionObjectReference required
    targetCPUUtilizationPercentage: min=1
  MetricSpec:
    type: required enum=Resource,ContainerResource,Pods,Object,External
  ResourceMetricSource:
    name: required
    target: required
  ContainerResourceMetricSource:
    name: required pattern=^(cpu|memory|ephemeral-storage|hugepages-.+|.+/.+)$ ; cpu, memory or another resource of a container
    container: required format=dns-label
    target: required
  PodsMetricSource: &measured
    metric: required
    target: required
  ExternalMetricSource: *measured
  ObjectMetricSource:
    describedObject: required
    metric: required
    target: required
  MetricIdentifier:
    name: required format=path-segment
  MetricTarget:
    averageUtilization: min=1
    type: required enum=Utilization,Value,AverageValue
  HPAScalingRules:
    policies: min_items=1
    selectPolicy: enum=Max,Min,Disabled
    stabilizationWindowSeconds: min=0 max=3600
    tolerance: since=1.33
  HPAScalingPolicy:
    periodSeconds: required min=1 max=1800
    type: required enum=Pods,Percent
    value: required min=1

  PodDisruptionBudgetSpec:
    maxUnavailable: &share min=0 pattern=^0*(100|[0-9]{1,2})%$ ; a number without quotes, or a percentage up to 100%
    minAvailable: *share

  ScopedResourceSelectorRequirement:
    operator: required
    scopeName: required
  LimitRangeSpec:
    limits: unique=type
  LimitRangeItem:
    type: required format=qualified-name pattern=^(Container|Pod|PersistentVolumeClaim)$|/ ; Container, Pod or PersistentVolumeClaim
