# METADATA
# title: A package's name and versions must be valid
# description: |
#   `kudo package verify` needs `operatorVersion` and `kubernetesVersion`, and takes these, `appVersion` and
#   `kudoVersion` only as semantic versions. The name, `appVersion` and `operatorVersion` together name the
#   OperatorVersion object, so they take no `+` and no capitals.
# custom:
#   severity: error
#   fix: Write a version such as 1.2.0.
package fleetvet.rules.kudo.versions

import data.fleetvet.lib.kudo.params
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text

findings contains params.refused([name], sprintf("%s is missing", [name])) if {
	input.source.role == "kudo-operator"
	is_object(input.object)
	some name in ["kubernetesVersion", "operatorVersion"]
	trim_space(object.get(words, name, "")) == ""
}

findings contains params.refused(path, fault) if {
	some name, word in words
	name != "name"
	trim_space(word) != ""
	not is_version(word)
	path := params.operator[name].path
	fault := sprintf("%s %s is not a semantic version", [name, text.show(word)])
}

findings contains object.union(outcome.finding(path, fault, "the install fails"), advice) if {
	some name, word in object.filter(words, ["appVersion", "name", "operatorVersion"])
	true in {name == "name", is_version(word)}
	some char in regex.find_n(`[^a-z0-9.-]`, word, 1)
	path := params.operator[name].path
	fault := sprintf("%s %s becomes part of an object's name, which takes no %q", [name, text.show(word), char])
	advice := {"fix": "Use only lower-case letters, digits, dots and dashes."}
}

words[name] := params.word(field) if {
	some name, field in params.operator
	name in {"appVersion", "kubernetesVersion", "kudoVersion", "name", "operatorVersion"}
}

# KUDO's library lets the minor and the patch be left out.
is_version(word) := regex.match(
	`^v?\d+(\.\d+){0,2}(-[\dA-Za-z-]+(\.[\dA-Za-z-]+)*)?(\+[\dA-Za-z-]+(\.[\dA-Za-z-]+)*)?$`,
	word,
)
