resources:
  - ../../base
namePrefix: europe-west-
