package fleetvet.rules.pod.image_tag_test

import data.fleetvet.rules.pod.image_tag as rule

test_tags[image] if {
	some image, want in {
		"web:1.4+eu": 1,
		"registry.example:5000/web:.4": 1,
		"registry.example:5000/web": 0,
		"web:1.4_eu": 0,
		"web:${TAG}": 0,
		"web@sha256:abc": 1,
		sprintf("web:1.4@sha256:%064d", [0]): 0,
		"web:": 1,
		"web:1.4:1.5": 1,
		"https://registry.example/web": 1,
		"registry.example//web": 1,
		"registry.example/Studio/web:1.4": 1,
		"Registry.example/studio/web__eu": 0,
		"registry.example/PROJECT_ID/web": 0,
		"ko://example/web": 0,
	}
	pod := {"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [{"name": "a", "image": image}]}}
	count(rule.findings) == want with input as {"object": pod}
}
