apiVersion: test.gatekeeper.sh/v1alpha1
kind: Suite
tests:
- name: rooms
  template: template.yaml
  constraint: constraint.yaml
  cases:
  - name: at the limit
    object: ../../deploy/arena.yaml
    assertions:
    - violations: 0
  - name: above the limit
    object: crowded.yaml
    assertions:
    - {violations: 1, message: at most 100}
