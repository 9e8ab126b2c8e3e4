# Valid objects for the tests to break.
package fleetvet.lib.fixture

envelope(resource) := {"object": resource, "source": {"role": "object"}, "settings": {}}

with_source(base, source) := object.union(base, {"source": source})

with_settings(base, settings) := object.union(base, {"settings": settings})

# Each builder merges its argument into the part that it is named after.
container(fields) := object.union({"name": "game", "image": "registry.example/arena:2.4"}, fields)

pod_spec(fields) := object.union({"containers": [container({})]}, fields)

game_server_spec(fields) := object.union({"template": {"spec": pod_spec({})}}, fields)

fleet(fields) := envelope(object.union(
	{
		"apiVersion": "agones.dev/v1",
		"kind": "Fleet",
		"metadata": {"name": "arena"},
		"spec": {"replicas": 3, "template": {"spec": game_server_spec({})}},
	},
	fields,
))

fleet_with_game_server_spec(fields) := fleet({"spec": {"template": {"spec": fields}}})

fleet_with_pod_spec(fields) := fleet_with_game_server_spec({"template": {"spec": fields}})

fleet_with_container(fields) := fleet_with_pod_spec({"containers": [container(fields)]})

fleet_with_pod_metadata(fields) := fleet_with_game_server_spec({"template": {"metadata": fields}})

game_server(fields) := envelope({
	"apiVersion": "agones.dev/v1",
	"kind": "GameServer",
	"metadata": {"name": "arena"},
	"spec": game_server_spec(fields),
})

pod(fields) := envelope({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "arena"}, "spec": pod_spec(fields)})

widget(fields) := envelope(object.union(
	{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "arena"}},
	fields,
))

# Paths inside a Fleet.
in_game_server(steps) := array.concat(["spec", "template", "spec"], steps)

in_pod(steps) := in_game_server(array.concat(["template", "spec"], steps))

in_container(steps) := in_pod(array.concat(["containers", 0], steps))

letters(length) := replace(sprintf(sprintf("%%%ds", [length]), [""]), " ", "a")

messages(findings) := {finding.msg | some finding in findings}

places(findings) := {finding.path | some finding in findings}
