# METADATA
# title: A value must have the type of its field
# description: |
#   Most often YAML has retyped an unquoted value: `1.10` and the commit id `1234e56` are numbers, and
#   `on`, `y` and `no` are booleans. A quoted number, in turn, is a string.
# custom:
#   severity: error
#   fix: Give the field a value of its type.
#   partial: true
package fleetvet.rules.schema.types

import data.fleetvet.lib.applied
import data.fleetvet.lib.numbers.integers
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains object.union(outcome.finding(problem.path, fault, consequence(problem.path)), details(problem)) if {
	some problem in views.problems.type
	not is_list_of_bytes(problem)
	fault := sprintf("%s must be %s, but is %s", [subject(problem), wanted[problem.want], found(problem.value)])
}

# Go also reads a list of numbers where it expects base64.
consequence(path) := "Flux drops all of the object's labels" if {
	paths.parent(path) == ["metadata", "labels"]
	applied.tool == "flux"
} else := "refused on apply"

is_list_of_bytes(problem) if {
	is_array(problem.value)
	problem.want == "string"
	[problem["in"], byte_field(problem.path)] in byte_fields
	every item in problem.value {
		item in numbers.range(0, 255)
	}
}

byte_fields := {
	["APIServiceSpec", "caBundle"],
	["ConfigMap", "binaryData"],
	["Secret", "data"],
	["WebhookClientConfig", "caBundle"],
}

byte_field(path) := path[0] if {
	path[0] in {"binaryData", "data"}
} else := paths.last(path)

subject(problem) := sprintf("%s %s", [entry, text.show(paths.last(problem.path))]) if {
	problem.want == "string"
	is_string(paths.last(problem.path))
	entry := entry_of[paths.last(paths.parent(problem.path))]
} else := paths.name(problem.path)

entry_of := {
	"annotations": "annotation",
	"labels": "label",
	"matchLabels": "label",
	"nodeSelector": "label",
	"selector": "label",
}

details(problem) := {"covers": [problem.path], "quote": true, "fix": "Put the value in quotes."} if {
	problem.want == "string"
	type_name(problem.value) in {"number", "boolean"}
} else := {"covers": [problem.path], "fix": integers.unquoting(problem.value)} if {
	problem.want in {"int32", "int64", "boolean"}
	is_string(problem.value)
	regex.match(`^(-?[0-9]+|true|false)$`, problem.value)
} else := {"covers": [problem.path]}

wanted := {
	"boolean": "true or false",
	"int32": "an integer",
	"int64": "an integer",
	"intorstring": "an integer or a string",
	"list": "a list",
	"map": "a map",
	"number": "a number",
	"object": "a map",
	"quantity": "a quantity",
	"string": "a string",
}

found(value) := {"array": "a list", "object": "a map", "null": "null"}[type_name(value)] if {
	not type_name(value) in {"string", "number", "boolean"}
} else := sprintf("read as the %s %s", [type_name(value), text.show(value)])

# flux/variable-type reports a string that Flux has turned into another type, and says why quotes do not help.
exceptions contains note.path if {
	some note in input.source.gitops.substitutions
	"retyped" in object.keys(note)
	some problem in views.problems.type
	problem.path == note.path
	problem.want == "string"
}
