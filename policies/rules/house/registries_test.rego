package fleetvet.rules.house.registries_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.house.registries as rule

with_image(image) := fixture.with_settings(
	fixture.fleet_with_container({"image": image}),
	{"house": {"allowedRegistries": ["registry.example/games", "docker.io/library/", "localhost:5000"]}},
)

test_wording if {
	found := rule.findings with input as with_image("a/b")
	found == {{
		"path": fixture.in_container(["image"]),
		"msg": `image "a/b" is not from registry.example/games, docker.io/library/ or localhost:5000 (against a house rule)`,
	}}
}

test_matches_whole_segments[image] if {
	some image, want in {
		"registry.example/games/arena:2.4": 0,
		"registry.example/games:2.4": 0,
		"registry.example/games-test/arena": 1,
		"registry.example.other.example/games/arena": 1,
		"localhost:5000/arena@sha256:abc": 0,
		"localhost:50000/arena": 1,
		"redis:7": 0,
		"someone/redis": 1,
	}
	found := rule.findings with input as with_image(image)
	count(found) == want
}

test_ephemeral_containers if {
	pod := {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "arena"}, "spec": {
		"containers": [{"name": "game", "image": "redis:7"}],
		"ephemeralContainers": [{"name": "debug", "image": "a/b"}],
	}}
	found := rule.findings with input as object.union(object.remove(with_image(""), ["object"]), {"object": pod})
	{finding.path | some finding in found} == {["spec", "ephemeralContainers", 0, "image"]}
}

test_off_until_configured if {
	rule.findings == set() with input as fixture.fleet({})
}
