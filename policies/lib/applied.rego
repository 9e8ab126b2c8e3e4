# How the object is applied, for the portable rules. Both are undefined where nothing says, as under any other host.
package fleetvet.lib.applied

tool := input.source.applied.tool

method := input.source.applied.method
