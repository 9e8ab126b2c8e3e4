# An error that rests on an assumption about the cluster is a warning.
#
# A rule's METADATA lists under "assumes" the settings that its errors may rest on. Where the user has not stated
# one, the rule runs again for the clusters that they may have instead: a newer release, or every feature gate on.
# An error that one of those does not give becomes a warning, which names the setting.
package fleetvet.assumptions

import data.fleetvet.lib.k8s.gates
import data.fleetvet.lib.paths
import data.fleetvet.lib.settings
import data.fleetvet.lib.versions
import data.fleetvet.lib.views
import data.fleetvet.rules

# Returns the findings, with a warning in the place of each error that rests on an assumption.
graded(raised) := {uncovering(finding, errors) | some finding in regraded} if {
	doubted := {finding.rule: finding.assumes | some finding in raised; finding.assumes[0]; finding.severity == "error"}
	count(doubted) > 0
	trials := {id: trials_of(id, open(assumes)) | some id, assumes in doubted}
	regraded := {grade(finding, trials) | some finding in raised}
	errors := {finding.path | some finding in regraded; finding.severity == "error"}
} else := raised

# Such a warning must not hide an error, which is real if the assumption is wrong.
uncovering(finding, errors) := object.remove(finding, ["covers"]) if {
	finding.assumed
	some covered in finding.covers
	some path in errors
	paths.is_under(path, covered)
} else := finding

grade(finding, trials) := object.union(finding, softened) if {
	allowing := [trial.keys | some trial in trials[finding.rule]; not finding.path in trial.refused]
	count(allowing) > 0
	softened := {
		"severity": "warning",
		"assumed": true,
		"msg": sprintf("%s; this is assumed until you set %s in .fleetvet.yaml", [finding.msg, named(allowing)]),
	}
} else := finding

# Names each setting that is enough on its own, or else all that are needed together.
named(allowing) := concat(" or ", enough) if {
	enough := {keys[0] | some keys in allowing; count(keys) == 1}
	count(enough) > 0
} else := concat(" and ", allowing[0])

open(keys) := [key | some key in keys; alternatives[key]]

# {keys, refused} for each cluster that differs in one of the settings, or in all of them.
trials_of(id, keys) := [{"keys": changed, "refused": refused(id, change)} |
	some changed in ({[key] | some key in keys} | {keys | count(keys) > 0})
	some change in changes(changed)
]

# Only Kubernetes' version has several alternatives, so each of those is combined with the first of every other setting.
changes(keys) := {object.union_n(array.concat(firsts, [change])) |
	some key in keys
	some change in alternatives[key]
} if {
	firsts := [alternatives[key][0] | some key in keys]
}

# The paths at which the rule has a finding under the changed settings.
refused(id, change) := {finding.path | some finding in found} if {
	[family, name] := split(replace(id, "-", "_"), "/")
	changed := object.union(input.settings, change)
	scan := views.scan

	# The scan does not depend on the settings, and is the costly part of the portable edition.
	# regal ignore:with-outside-test-context
	found := rules[family][name].findings with input.settings as changed with views.scan as scan
}

# What each setting may be, if nothing states it. A release may withdraw what the one before it added, so each is tried.
alternatives["kubernetes.version"] := [{"kubernetes": {"minor": minor}} | some minor in later] if {
	not input.settings.kubernetes.minor
	later := numbers.range(versions.kubernetes + 1, versions.newest_kubernetes)
}

# Few clusters can change Kubernetes' gates, so a version also states that they have its defaults.
# regal ignore:prefer-snake-case
alternatives["kubernetes.featureGates"] := [{"kubernetes": {"featureGates": all_on(gates.releases)}}] if {
	not input.settings.kubernetes.minor
	not input.settings.kubernetes.featureGates
}

alternatives["agones.version"] := [{"agones": {"minor": versions.newest_agones}}] if not input.settings.agones.minor

# regal ignore:prefer-snake-case
alternatives["agones.featureGates"] := [{"agones": {"featureGates": all_on(settings.gates)}}] if {
	not input.settings.agones.featureGates
}

# Whoever states the gates has described the install, and would have listed its port ranges too.
# regal ignore:prefer-snake-case
alternatives["agones.portRanges"] := [{"agones": {"portRanges": named_ranges}}] if {
	not input.settings.agones.portRanges
	not input.settings.agones.featureGates
}

all_on(known) := {gate: true | some gate, _ in known}

named_ranges := {port.value.range: settings.port_ranges["default"] | some port in views.nodes.GameServerPort}
