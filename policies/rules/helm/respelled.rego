# METADATA
# title: A chart's number should keep its spelling
# description: |
#   The value is printed as a whole unquoted scalar, of the manifest or of YAML or JSON inside it, with an
#   exponent or, for a tag or version, without its last zero. Kubernetes reads `1e+06` back as the same
#   number, but many programs refuse it for an integer. `1.0` as "1" and `0.50` as "0.5" count too.
# custom:
#   severity: warning
#   fix: Print a whole number through int64 in the template, and put any other in quotes.
package fleetvet.rules.helm.respelled

import data.fleetvet.lib.templating.alterations

findings contains alterations.finding(alteration, landings, consequence(alteration, landings[0])) if {
	input.source.role == "helm-values"
	some alteration in input.source.alterations
	alterations.harmful(alteration) == []
	landings := [landing |
		some landing in alteration.landings
		is_notable(alteration, landing)
		not alterations.is_refused_as_number(landing)
	]
}

is_notable(_, landing) if alterations.has_exponent(landing)

is_notable(alteration, landing) if {
	alterations.names_version(alteration, landing)
	not landing.printed in {"true", "false"}
}

is_notable(alteration, landing) if {
	alterations.is_same_float(alteration, landing)
	not alterations.is_quantity(landing.path)
}

consequence(alteration, landing) := "the same number, but not the same text" if {
	alterations.is_same_float(alteration, landing)
} else := "the same number, but not the same version" if {
	not alterations.has_exponent(landing)
} else := "the same number, if the program that reads this string takes an exponent" if {
	landing.place == "embedded"
} else := "Kubernetes reads it back as the same number"
