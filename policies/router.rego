# Runs every rule that is on. Its input is the envelope: {object, source,
# settings} for one document, or {objects, settings} for the rules across objects.
# A host that has read numbers as float64 adds "rounded": true.
package fleetvet.router

import data.fleetvet.configured
import data.fleetvet.rules

findings contains object.remove(finding, ["covers"]) if {
	some finding in raised
	not follows_from_another(finding)
}

raised contains object.union(finding, {"rule": id, "severity": rule.severity}) if {
	some id, rule in configured.rules
	applies(rule)
	some finding in rules[rule.family][rule.name].findings
}

applies(rule) if rule.partial

applies(_) if not input.source.partial

# One mistake gives one finding: a rule's "covers" silences other rules at and below those paths.
follows_from_another(finding) if {
	some length in numbers.range(0, count(finding.path))
	prefix := array.slice(finding.path, 0, length)
	some rule in object.get(covering_rules, [prefix], set())
	rule != finding.rule

	# Two rules that cover one path must not silence each other.
	not prefix in object.get(finding, "covers", [])
}

# The value is filled in later, or its fault is reported in the chart's values.
follows_from_another(finding) if finding.path in input.source.explained

# OPA fills an index of this form in one pass. A rule `covering_rules[path] contains` takes quadratic time.
covering_rules := {path: found |
	some path in {pair[0] | some pair in covered}
	found := {pair[1] | some pair in covered; pair[0] == path}
}

covered := [[path, finding.rule] | some finding in raised; some path in finding.covers]
