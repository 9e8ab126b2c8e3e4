image:
  repository: registry.example/lobby
  tag: "1.0.0"
