# METADATA
# title: A chart that is named must render
# description: |
#   Helm could not install the chart with these values: a template fails or prints broken YAML, a required
#   value or a dependency is missing, or the schema refuses the values. A chart that passes the limits on
#   time or memory is stopped.
# custom:
#   severity: error
#   fix: Mend the chart, or give it its values with --values or --set.
package fleetvet.rules.helm.render

findings contains {"path": [], "msg": sprintf("the chart does not render: %s", [input.source.failure.reason])} if {
	input.source.failure.of == "named chart"
}
