# The strings of an object that may hold a number or an error as Go prints them.
package fleetvet.lib.templating.printed

import data.fleetvet.lib.paths

texts contains string if {
	input.source.role == "object"
	some string in input.source.printed
	string.path[0] != "status"
	paths.last(string.path) != "kubectl.kubernetes.io/last-applied-configuration"
}

# The strings that a chart's or a package's own files already spell that way.
literals contains literal if some literal in input.source.literals
