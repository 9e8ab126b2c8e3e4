# How the object is applied, for the portable rules.
# Tool and method are undefined where nothing says, as under any other host.
package fleetvet.lib.applied

tool := input.source.applied.tool

method := input.source.applied.method

# The path at which the user has written the object.
default template := []

template := ["spec", "template"] if input.source.gitops.generated
