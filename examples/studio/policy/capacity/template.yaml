apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata:
  name: maxcapacity
spec:
  crd:
    spec:
      names:
        kind: MaxCapacity
      validation:
        openAPIV3Schema:
          type: object
          properties:
            max: {type: integer}
  targets:
  - target: admission.k8s.gatekeeper.sh
    code:
    - engine: Rego
      source:
        version: v1
        rego: |
          package maxcapacity

          violation contains {"msg": msg, "details": {"path": path}} if {
            some name, counter in input.review.object.spec.template.spec.counters
            bigint.cmp(counter.capacity, input.parameters.max) > 0
            msg := sprintf("counter %q may hold at most %v", [name, input.parameters.max])
            path := ["spec", "template", "spec", "counters", name, "capacity"]
          }
