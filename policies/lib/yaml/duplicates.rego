# Helpers for the rules on duplicate keys.
package fleetvet.lib.yaml.duplicates

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text

# Helm accepts a duplicate key, and nothing is lost if both values are the same.
# Flux reads the output with kustomize, which does not.
is_harmless(duplicate) if {
	duplicate.same
	input.source.rendered
	not input.source.gitops.post_rendered
}

is_harmless(duplicate) if {
	duplicate.same
	input.source.role == "helm-values"
}

finding(duplicate, consequence) := object.union(outcome.finding(duplicate.path, fault, consequence), {"key": true}) if {
	fault := sprintf("key %s is given twice%s%s%s", [
		text.show(paths.last(duplicate.path)),
		alike(duplicate),
		first(duplicate),
		cause(duplicate),
	])
}

alike(duplicate) := " with the same value" if {
	duplicate.same
} else := ""

# Line numbers in rendered output do not match the template, so leave them out.
first(duplicate) := sprintf(", first on line %d", [duplicate.line]) if {
	not input.source.rendered
} else := ""

cause(duplicate) := sprintf("; that is how YAML reads an unquoted %s", [concat(" or ", written)]) if {
	written := spellings[duplicate.path]
} else := ""

spellings := {path: written |
	some path in {key.path | some key in input.source.retyped_keys}
	written := {text.shorten(key.text) | some key in input.source.retyped_keys; key.path == path}
}
