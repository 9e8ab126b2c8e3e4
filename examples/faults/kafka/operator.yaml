apiVersion: kudo.dev/v1beta1
name: kafka
operatorVersion: 0.1.0
kubernetesVersion: 1.19.0
tasks:
- name: config
  kind: Apply
  spec:
    resources: [config.yaml]
plans:
  deploy:
    phases:
    - name: main
      steps:
      - name: config
        tasks: [config]
