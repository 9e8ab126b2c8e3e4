# METADATA
# title: An integer must fit its field
# description: |
#   Integer fields hold 32 or 64 bits. A larger number is refused, even where a CRD's schema lets it
#   through, or else it is stored and cannot be read back.
# custom:
#   severity: error
#   fix: Use a smaller number.
#   partial: true
package fleetvet.rules.numbers.overflow

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains object.union(outcome.finding(problem.path, fault, consequence(problem)), details) if {
	some problem in views.problems.overflow
	fault := sprintf(
		"%s %s does not fit an %s, which ends at %s",
		[paths.name(problem.path), text.show(problem.value), problem.want, bound(problem)],
	)

	# The end of an int64 is no advice, since a float64 on the way would change it.
	limit := {"int32": "2147483647", "int64": "9007199254740991"}[problem.want]
	details := {"covers": [problem.path], "fix": sprintf("Use a number between -%s and %s.", [limit, limit])}
}

# An allocation policy has no webhook, and its CRD sets no maximum.
consequence(problem) := "stored, but Agones cannot read the policy back" if {
	problem["in"] == "AllocationPolicySpec"
	problem.value > 0
	bigint.fits(problem.value, "int64")
} else := "refused on apply"

bound(problem) := {"int32": "2147483647", "int64": "9223372036854775807"}[problem.want] if {
	problem.value > 0
} else := {"int32": "-2147483648", "int64": "-9223372036854775808"}[problem.want]
