# Runs every rule that is on. Its input is the envelope: {object, source,
# settings} for one document, or {objects, settings} for the rules across objects.
# A host that has read numbers as float64 adds "rounded": true.
# An admission request from a user who is no known controller has "untrusted_owner": true.
package fleetvet.router

import data.fleetvet.assumptions
import data.fleetvet.configured
import data.fleetvet.lib.secrets
import data.fleetvet.rules

findings contains secrets.withheld(object.remove(finding, ["assumes", "covers", "yields"])) if {
	some finding in graded
	not is_covered(finding)
	not is_suppressed(finding)
}

graded := assumptions.graded(raised)

raised contains object.union(finding, label) if {
	some id, rule in configured.rules
	applies(rule)
	some finding in rules[rule.family][rule.name].findings
	label := object.union({"rule": id}, object.filter(rule, ["severity", "assumes"]))
}

applies(rule) if rule.partial

applies(_) if not input.source.partial

# One mistake gives one finding: a rule's "covers" drops other rules' findings at and below those paths.
is_covered(finding) if {
	some length in numbers.range(0, count(finding.path))
	prefix := array.slice(finding.path, 0, length)
	some rule in object.get(covering_rules, [prefix], set())
	rule != finding.rule

	# Two rules that cover one path must not drop each other's findings.
	not prefix in object.get(finding, "covers", [])
}

# A finding that "yields" is dropped where a rule that does not yield has an error at or below its path.
is_covered(finding) if {
	finding.yields
	finding.path in paths_with_errors
}

paths_with_errors := {array.slice(finding.path, 0, length) |
	some finding in graded
	finding.severity == "error"
	not finding.yields
	some length in numbers.range(0, count(finding.path))
}

# The tool reads the value in another way, or its fault is reported elsewhere, such as in the chart's values.
is_suppressed(finding) if {
	finding.path in moot
	not finding.path in unreadable
}

# The rule lists the path among its own exceptions. Its package is derived from
# its id, because the engine evaluates this without the configuration.
is_suppressed(finding) if {
	[family, name] := split(replace(finding.rule, "-", "_"), "/")
	finding.path in rules[family][name].exceptions
	not finding.path in unreadable
}

moot contains path if some path in input.source.moot

# fleetvet's own driver counts a finding at an unknown value. Any other host can only leave it out.
moot contains path if {
	not input.triaged
	some path in input.source.unknown
}

# A value that could not be parsed, or that a second key replaces, is always reported.
unreadable := {note.path | some name in ["faults", "duplicates"]; some note in input.source[name]}

# OPA fills an index of this form in one pass. A rule `covering_rules[path] contains` takes quadratic time.
covering_rules := {path: found |
	some path in {pair[0] | some pair in covered}
	found := {pair[1] | some pair in covered; pair[0] == path}
}

covered := [[path, finding.rule] | some finding in graded; some path in finding.covers]
