# METADATA
# title: Objects must carry the required labels
# description: |
#   Off until `house.requiredLabels` names some. Each must be among the object's own labels, and its
#   whole value must match the pattern if one is given. Objects that a controller made, and files that
#   are not applied as objects, are left alone.
# custom:
#   severity: error
#   basis: settings
#   fix: Add the label, or give it a value that matches.
package fleetvet.rules.house.required_labels

import data.fleetvet.lib.house
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains house.finding(["metadata", "labels", key], sprintf("label %q is required", [key])) if {
	is_checked
	some key, _ in input.settings.house.requiredLabels
	not key in object.keys(labels)
}

findings contains house.finding(["metadata", "labels", key], fault) if {
	is_checked
	some key, pattern in input.settings.house.requiredLabels
	pattern != ""
	not regex.match(sprintf("^(?:%s)$", [pattern]), labels[key])
	fault := sprintf("label %q is %s, which does not match %s", [key, text.show(labels[key]), pattern])
}

labels := object.get(views.resource, ["metadata", "labels"], {})

is_checked if {
	views.resource.metadata
	not views.resource.kind in {"Component", "GameServerAllocation", "Kustomization", "Scale"}
	not house.is_controlled
}

is_checked if startswith(views.resource.apiVersion, "kustomize.toolkit.fluxcd.io/")
