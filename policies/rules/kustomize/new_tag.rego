# METADATA
# title: An image's newTag must be text
# description: |
#   A tag such as `1.10`, or a commit id such as `48213e7`, is read as a number. kustomize refuses that. Flux turns it
#   back into text in the kustomization at its `path`, so there only a tag that changes is reported.
# custom:
#   severity: error
#   fix: Put the tag in quotes.
package fleetvet.rules.kustomize.new_tag

import data.fleetvet.lib.outcome
import data.fleetvet.lib.text

findings contains object.union(outcome.finding(path, fault, consequence(path)), quote_fix) if {
	input.source.role == "kustomization"
	is_array(input.object.images)
	some i, image in input.object.images
	type_name(image.newTag) in {"boolean", "number"}
	path := ["images", i, "newTag"]
	fault := sprintf("newTag is read as the %s %s", [type_name(image.newTag), text.show(image.newTag)])
	quote_fix := {"quote": true, "covers": [path]}
}

consequence(path) := "kustomize refuses the file" if {
	not input.source.build.tolerated
} else := "Flux deploys another tag" if {
	some scalar in input.source.respelled
	scalar.path == path
}
