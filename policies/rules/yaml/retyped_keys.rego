# METADATA
# title: A key must stay as it is written
# description: |
#   kubectl and Helm read YAML 1.1, where an unquoted `on`, `y` or `no` is a boolean and `1.10` or `0755`
#   is a number, even as a key. The key that is stored is the text of that value: `true`, `1.1`, `493`.
# custom:
#   severity: warning
#   fix: Put the key in quotes.
#   partial: true
#   written: true
package fleetvet.rules.yaml.retyped_keys

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains object.union(outcome.finding(key.path, fault, consequence), {"key": true}) if {
	some key in input.source.retyped_keys
	not key.path in reported_elsewhere
	not is_kept_by_kustomize(key)
	fault := sprintf("the unquoted key %s is not read as text", [text.shorten(key.text)])
	consequence := sprintf("%s %q", [fate, paths.last(key.path)])
}

fate := "the templates get" if {
	input.source.role == "helm-values"
} else := "stored as" if {
	views.kind != ""
}

reported_elsewhere contains problem.path if some problem in views.problems.unknown

reported_elsewhere contains duplicate.path if some duplicate in input.source.duplicates

is_kept_by_kustomize(key) if {
	input.source.kustomized
	lower(key.text) in {"y", "yes", "on", "n", "no", "off"}
}
