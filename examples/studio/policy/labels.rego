package studio

import data.fleetvet.v1

# METADATA
# title: An object names no team
# custom: {id: studio/team-label}
deny contains {"msg": "add the label team", "path": array.concat(deployed.path, ["metadata", "labels", "team"])} if {
	some deployed in v1.objects
	not deployed.value.metadata.labels.team
}
