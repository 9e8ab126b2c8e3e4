package studio

import data.fleetvet.v1

# METADATA
# title: An image is not pinned
# description: Two servers of one match must run the same build, and the tag latest can change between their starts.
# custom:
#   id: studio/pinned-images
#   fix: Name the version of the build.
deny contains {"msg": msg, "path": array.concat(container.path, ["image"])} if {
	some container in v1.containers
	endswith(container.value.image, ":latest")
	msg := sprintf("container %q runs the tag latest", [container.value.name])
}
