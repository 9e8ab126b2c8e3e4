# The hook checks folders, not the changed files alone: a template means nothing
# outside its chart, and some rules compare objects. Name yours in args.
- id: fleetvet
  name: fleetvet
  description: Find Kubernetes configuration that is accepted and then broken or silently changed
  language: golang
  entry: fleetvet check
  args: [.]
  pass_filenames: false
  files: (?i)\.(ya?ml|json|tpl|rego)$
