# METADATA
# title: Values for a remote chart should survive being loaded
# description: |
#   The chart is not in the input, so this covers only what no template can restore: a tag or version such as
#   `2.30`, which is read as the number 2.3, an id such as `012345678901`, which loses its first digit, and a
#   whole number beyond 2^53, which Helm rounds.
# custom:
#   severity: warning
#   fix: Put the value in quotes.
#   partial: true
#   written: true
package fleetvet.rules.helm.inline_values

import data.fleetvet.lib.numbers.integers
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.templating.alterations
import data.fleetvet.lib.views

findings contains object.union(version_finding(note.path, note.text, note.value, paths.name(note.path)), quote_fix) if {
	some root in roots
	some note in input.source.respelled
	is_number(note.value)
	paths.is_under(note.path, root)
	is_name(note.path, note.text)

	# A chart may calculate with a version, but hardly with a tag.
	quote_fix := {"quote": endswith(lower(paths.name(note.path)), "tag"), "covers": [note.path]}
}

findings contains object.union(id_finding(integer.path, paths.name(integer.path), integer.digits), cover) if {
	some root in roots
	some integer in large
	paths.is_under(integer.path, root)
	not integer.path in respelled_names
	cover := {"covers": [integer.path]}
}

findings contains version_finding(line.path, line.text, number, line.key) if {
	some line in lines
	is_name([line.key], line.text)
	number := yaml.unmarshal(line.text)
	is_number(number)
	json.marshal(number) != line.text
}

findings contains id_finding(line.path, line.key, line.text) if {
	some line in lines
	regex.match(`^-?[1-9][0-9]{15,19}$`, line.text)
}

large contains integer if some integer in integers.large

# A file of values is no object, so the scan finds nothing in it.
large contains object.union({"path": path}, integers.spelled(number)) if {
	input.source.role in {"helm-values", "kustomization"}
	walk(input.object, [path, number])
	is_number(number)
	integers.is_beyond_exact(json.marshal(number))
}

roots contains values.path if some values in views.nodes.HelmValues

roots contains [] if input.source.unrendered

roots contains ["helmCharts", i, "valuesInline"] if {
	input.source.role == "kustomization"
	some i, chart in input.object.helmCharts
	chart.repo
}

respelled_names contains note.path if {
	some note in input.source.respelled
	is_name(note.path, note.text)
}

is_name(path, _) if alterations.is_version(path)

# The number has too many digits to be a file mode.
is_name(_, written) if regex.match(`^0+[1-9][0-9]{5,}$`, written)

# Argo CD also takes values as one string of YAML.
lines contains {"path": values.path, "key": match[1], "text": match[2]} if {
	some values in views.nodes.HelmValuesText
	some match in regex.find_all_string_submatch_n(number_line, values.value, -1)
}

number_line := `(?m)^[ -]*([\w.-]+): +(-?[0-9][0-9.e_]{0,40})(?: +#.*)? *\r?$`

version_finding(path, written, number, name) := outcome.finding(
	path,
	sprintf("%s %s is read as a number", [name, written]),
	sprintf("the chart gets %s", [json.marshal(number)]),
)

id_finding(path, name, digits) := outcome.finding(path, fault, sprintf("the chart gets %s", [stored])) if {
	stored := bigint.via_float64(digits)
	stored != digits
	fault := sprintf("%s %s is beyond 2^53, and Helm reads it as a float64", [name, digits])
}
