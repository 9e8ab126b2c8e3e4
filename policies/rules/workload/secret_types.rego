# METADATA
# title: A Secret must hold what its type promises
# description: |
#   The built-in types each demand some keys, in `data` or `stringData`, and the credentials for a registry
#   must be a JSON object. No message shows a value.
# custom:
#   severity: error
#   fix: Add the key, or use the type Opaque.
package fleetvet.rules.workload.secret_types

import data.fleetvet.lib.outcome
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.refused(["type"], sprintf("type %s needs the key %s", [type, text.either(keys)])) if {
	views.kind == "Secret"
	type := views.resource.type
	some keys in needed[type]
	not has_any(keys)
}

findings contains outcome.refused([field, key], sprintf("%s is not a JSON object", [key])) if {
	views.kind == "Secret"
	views.resource.type in {"kubernetes.io/dockercfg", "kubernetes.io/dockerconfigjson"}
	[[key]] := needed[views.resource.type]
	[field, content] := entry(key)
	not is_json_object(content)
}

findings contains outcome.refused([field, "ssh-privatekey"], "ssh-privatekey is empty") if {
	views.kind == "Secret"
	views.resource.type == "kubernetes.io/ssh-auth"
	[field, content] := entry("ssh-privatekey")
	content == ""
}

findings contains outcome.refused(["type"], sprintf("a token needs the annotation %s", [annotation])) if {
	views.kind == "Secret"
	views.resource.type == "kubernetes.io/service-account-token"
	annotation := "kubernetes.io/service-account.name"
	object.get(views.resource, ["metadata", "annotations", annotation], "") == ""
}

# A type needs one key of each list.
needed := {
	"kubernetes.io/basic-auth": [["username", "password"]],
	"kubernetes.io/dockercfg": [[".dockercfg"]],
	"kubernetes.io/dockerconfigjson": [[".dockerconfigjson"]],
	"kubernetes.io/ssh-auth": [["ssh-privatekey"]],
	"kubernetes.io/tls": [["tls.crt"], ["tls.key"]],
}

# A key without a value counts, and the views leave it out.
has_any(keys) if {
	some field in ["data", "stringData"]
	some key, _ in input.object[field]
	key in keys
}

entry(key) := ["stringData", views.resource.stringData[key]] if {
	views.resource.stringData[key]
} else := ["data", base64.decode(views.resource.data[key])] if {
	k8s.is_format("base64", views.resource.data[key])
}

is_json_object(content) if {
	json.is_valid(content)
	regex.match(`^\s*(\{|null)`, content)
}
