# METADATA
# title: A chart must render
# description: |
#   Helm could not install the chart with these values: a template fails or prints broken YAML, a required
#   value or a dependency is missing, or the schema refuses the values. A chart that passes the limits on
#   time or memory is stopped. In a chart that is only found, this is a failure that no values could mend.
# custom:
#   severity: error
#   fix: Fix the chart, or give it its values with --values or --set.
package fleetvet.rules.helm.render

findings contains {"path": failure.path, "msg": sprintf("the chart does not render: %s", [failure.reason])} if {
	failure := input.source.failure
	failure.of == "chart"
}
