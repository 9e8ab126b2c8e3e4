# METADATA
# title: A template inside another kind must hold legal values
# description: |
#   Many operators complete a partial Pod, so in a kind that fleetvet does not know the rule never reports a
#   missing field. It checks only the labels, annotations, names, ports and quantities that are there, and
#   ignores placeholders such as `{{name}}` and `${name}`.
# custom:
#   severity: error
#   fix: Use a value that Kubernetes allows.
#   partial: true
package fleetvet.rules.pod.embedded

import data.fleetvet.lib.k8s.formats
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.k8s.templates
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text

findings contains finding(paths.below(labels, [problem.key]), problem.msg) if {
	some labels in maps
	labels.holds == "labels"
	some problem in k8s.validate_labels(labels.value)
	is_literal([problem.key, labels.value[problem.key]])
}

findings contains finding(paths.below(annotations, [problem.key]), problem.msg) if {
	some annotations in maps
	annotations.holds == "annotations"
	some problem in k8s.validate_annotations(annotations.value)
	problem.key != ""
	is_literal(problem.key)
}

findings contains finding(path, sprintf("%s %s %s", [paths.name(path), text.show(problem.value), why])) if {
	some [pod, scan] in templates.scans
	some kind, problems in scan.problems
	some problem in problems
	problem["in"] in {"Container", "ContainerPort", "EnvVar", "PodSpec", "ResourceRequirements", "Toleration", "Volume"}
	not problem.value in {"", 0}
	is_literal(problem.value)
	why := why_not(kind, problem)
	path := templates.path_in(pod, problem.path)
}

maps contains {"holds": field, "path": paths.below(part, [field]), "value": entries} if {
	some part in templates.parts
	paths.last(part.path) == "metadata"
	some field in ["labels", "annotations"]
	entries := part.value[field]
	is_object(entries)
}

maps contains {"holds": "labels", "path": paths.below(pod, ["nodeSelector"]), "value": selector} if {
	some [pod, _] in templates.scans
	selector := pod.value.nodeSelector
	is_object(selector)
}

is_literal(value) if not regex.match(`\{\{|\$[({A-Za-z]|\(\(|[*?]|\\u003c`, json.marshal(value))

why_not("format", problem) := formats.why_not(problem.format, problem.value)

why_not("enum", problem) := sprintf("is not %s", [text.either(problem.allowed)])

why_not("range", problem) := sprintf("must be from %s to %s", [text.show(problem.min), text.show(problem.max)])

why_not("duplicate", problem) := "is given twice" if not pods.is_repeated_variable(problem)

why_not("type", problem) := "must be a string, in quotes" if {
	problem.want == "string"
	not "nodeSelector" in problem.path
	type_name(problem.value) in {"number", "boolean"}
}

finding(path, fault) := outcome.finding(path, fault, "what is made from this template is refused")
