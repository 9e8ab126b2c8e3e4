# Turns the results of a user's own rules into findings for the router.
package fleetvet.portable.hosts.own

# A host without an admission request leaves out some or all of these keys.
request := object.union(
	{"operation": "", "subResource": "", "userInfo": {}, "oldObject": null},
	{key: value | some key, value in input.request; value != null},
)

# The id that a result gives itself if the export knows it, or else that of its rule.
id(result, ids) := result.rule if {
	result.rule in ids
} else := ids[0]

finding(result) := {"path": [], "msg": result} if {
	is_string(result)
} else := {"path": path(result), "msg": result.msg}

# As in fleetvet check, text such as spec.ports[0] is a path only if it starts at a key of the object.
path(result) := result.path if {
	is_array(result.path)
	every part in result.path {
		type_name(part) in {"string", "number"}
	}
} else := steps if {
	is_string(result.path)
	steps := [step(part) | some part in regex.find_n(`\[[^\]]*\]|[^.\[\]]+`, result.path, -1)]
	steps[0] in object.keys(input.object)
} else := []

step(text) := to_number(trim(text, "[]")) if {
	regex.match(`^\[[0-9]+\]$`, text)
} else := trim(text, `[]"`)
