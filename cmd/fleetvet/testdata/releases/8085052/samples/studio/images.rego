package studio

import data.fleetvet.v1

# METADATA
# title: An image is not pinned
# custom: {id: studio/pinned-images, fix: Name the version.}
deny contains {"msg": "the tag is not pinned", "path": array.concat(container.path, ["image"])} if {
	some container in v1.containers
	endswith(container.value.image, data.limits.tag)
}

test_a_fixture if count(deny) == 1 with input as parse_config_file("../latest.yaml")[0]
