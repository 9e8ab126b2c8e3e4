# Keeps a Secret's values out of the rules' messages, in every host.
package fleetvet.lib.secrets

# A rule shows a value in quotes, or as a number. A finding about a key keeps its message.
withheld(finding) := object.union_n([finding, texts, {"secret": true}]) if {
	is_secret(finding.path)
	texts := {name: regex.replace(text, `"([^"\\]|\\.)*("|$)|\b[0-9][\w.+-]*`, "***") |
		not finding.key
		some name, text in object.filter(finding, ["msg", "fix"])
	}
} else := finding

is_secret(path) if {
	input.object.kind == "Secret"
	path[0] in {"data", "stringData"}

	# The size of the whole map is no secret.
	not is_object(object.get(input.object, path, {}))
}

# The kind may be misspelt.
is_secret(path) if {
	path[0] == "stringData"
	input.object.kind != "Secret"
}

is_secret(path) if path in input.source.secrets

# A chart that is not rendered here may put such a value into a Secret.
is_secret(path) if {
	some step in path
	step in {"values", "valuesObject"}
	key := path[count(path) - 1]
	is_string(key)
	regex.match(`(?i)(password|secret|token)$`, key)
}
