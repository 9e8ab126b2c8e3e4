package studio_test

import data.studio

pod(image) := {
	"apiVersion": "v1", "kind": "Pod", "metadata": {"labels": {"team": "arena"}},
	"spec": {"containers": [{"name": "game", "image": image}]},
}

test_latest_is_denied if {
	found := studio.deny with input as pod("arena:latest")
	found == {{"msg": `container "game" runs the tag latest`, "path": ["spec", "containers", 0, "image"]}}
}

test_a_version_is_allowed if count(studio.deny) == 0 with input as pod("arena:1.4.0")
