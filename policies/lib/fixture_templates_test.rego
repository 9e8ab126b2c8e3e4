# Packages and charts, as their loaders hand them to the rules.
package fleetvet.lib.fixture

kudo_params(content, notes) := {
	"object": content,
	"source": object.union({"role": "kudo-params"}, notes),
	"settings": {},
}

kudo_parameter(fields) := kudo_params({"parameters": [object.union({"name": "SIZE"}, fields)]}, {})

# A parameter whose default is an unquoted number or boolean.
kudo_default(fields, written, printed) := with_source(
	kudo_parameter(object.union({"default": yaml.unmarshal(replace(written, "yes", "true"))}, fields)),
	{"spellings": [spelling(["parameters", 0, "default"], written, printed)]},
)

spelling(path, written, printed) := {"path": path, "text": written, "printed": printed, "keeps": printed}

kudo_use(name, how) := {"uses": [{"name": name, "in": "templates/app.yaml", "line": 7, "how": how}]}

operator_version(parameter) := envelope({
	"apiVersion": "kudo.dev/v1beta1",
	"kind": "OperatorVersion",
	"metadata": {"name": "lobby-1"},
	"spec": {"parameters": [object.union({"name": "SIZE"}, parameter)]},
})

instance_of(parameter, given) := {"settings": {}, "objects": [
	{"facts": {"kind": "Instance", "name": "lobby", "partial": false, "version": ["", "lobby-1"], "given": given}},
	{"facts": {
		"kind": "OperatorVersion",
		"version": ["", "lobby-1"],
		"declared": {"SIZE": object.union({"name": "SIZE"}, parameter)},
		"conditions": {"SIZE": true},
	}},
]}

# One value that lands once. The last argument overrides parts of either.
altered(role, [written, printed, place], more) := {"source": {"role": role, "alterations": [{
	"path": [object.get(more, "key", "size")],
	"text": written,
	"lossy": object.get(more, "lossy", false),
	"quotable": object.get(more, "quotable", false),
	"landings": [{
		"template": "app.yaml",
		"path": object.get(more, "at", ["spec", "size"]),
		"printed": printed,
		"place": place,
	}],
}]}}

render_failure(of) := {"object": null, "settings": {}, "source": {
	"role": "render-failure",
	"failure": {"of": of, "reason": "no host"},
}}

with_printed(path, string) := with_source(widget({}), {"printed": [{"path": path, "value": string}]})
