# METADATA
# title: A KUDO package must render with its defaults
# description: |
#   `kudo package verify` renders every template with the defaults, and parses the result. Parameters are
#   text, so `eq .Params.X true` and `gt .Params.X 1` fail. A template that passes the limits on time or
#   memory is stopped.
# custom:
#   severity: error
#   fix: Fix the template.
package fleetvet.rules.kudo.render

findings contains {"path": [], "msg": sprintf("the package does not render: %s", [input.source.failure.reason])} if {
	input.source.failure.of == "package"
}
