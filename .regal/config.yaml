capabilities:
  from:
    file: bin/capabilities.json # written by make lint
rules:
  idiomatic:
    directory-package-mismatch:
      level: ignore # a rule is a file, not a folder
    no-defined-entrypoint:
      level: ignore # each host picks its own
    prefer-set-or-object-rule:
      level: ignore # OPA groups with a partial rule in quadratic time, with a comprehension in one pass
  imports:
    prefer-package-imports:
      level: error
      ignore-import-paths: [data.fleetvet.configured, data.fleetvet.rules]
    unresolved-import:
      level: error
      except-imports: [data.fleetvet.configured] # written from the configuration
    unresolved-reference:
      level: error
      except-paths: [data.fleetvet.configured.*]
  style:
    external-reference:
      level: ignore # functions read the shared views
