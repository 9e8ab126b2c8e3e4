# METADATA
# title: A template inside another kind must hold legal values
# description: |
#   Many operators complete a partial Pod, so in a kind that fleetvet does not know it never blames what a
#   template lacks. It checks only the labels, annotations, names, ports and quantities that are there, and
#   passes over placeholders such as `{{name}}` and `${name}`.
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
import data.fleetvet.lib.views

findings contains finding(paths.below(labels, [problem.key]), problem.msg) if {
	views.kind == "UnknownKind"
	some labels in maps.labels
	some problem in k8s.validate_labels(labels.value)
	is_literal([problem.key, labels.value[problem.key]])
}

findings contains finding(paths.below(annotations, [problem.key]), problem.msg) if {
	views.kind == "UnknownKind"
	some annotations in maps.annotations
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

maps[field] contains {"path": paths.below(part, [field]), "value": entries} if {
	some part in templates.parts
	paths.last(part.path) == "metadata"
	some field in ["labels", "annotations"]
	entries := part.value[field]
	is_object(entries)
}

maps.labels contains {"path": paths.below(pod, ["nodeSelector"]), "value": pod.value.nodeSelector} if {
	some [pod, _] in templates.scans
	is_object(pod.value.nodeSelector)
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
