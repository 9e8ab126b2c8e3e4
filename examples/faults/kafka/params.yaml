apiVersion: kudo.dev/v1beta1
parameters:
- name: RETENTION_MS
  default: 432000000
