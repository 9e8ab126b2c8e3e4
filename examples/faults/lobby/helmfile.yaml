releases:
- name: lobby
  chart: ./chart
  values: [eu.yaml]
