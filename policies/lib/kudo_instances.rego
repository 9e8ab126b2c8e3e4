# Pairs each Instance with its OperatorVersion, for the rules across objects.
package fleetvet.lib.kudo_instances

# {object, instance, version}. Where the input has two different versions of one name, there is no telling.
pairs contains {"object": i, "instance": entry.facts, "version": version} if {
	some i, entry in input.objects
	entry.facts.kind == "Instance"
	count(versions[entry.facts.version]) == 1
	some version in versions[entry.facts.version]
}

versions[entry.facts.version] contains entry.facts if {
	some entry in input.objects
	entry.facts.kind == "OperatorVersion"
}

# The names of Instances that a kustomize patch may add parameters to.
patched contains entry.facts.name if {
	some entry in input.objects
	entry.facts.kind == "Instance"
	entry.facts.partial
}

finding(pair, name, msg) := {"object": pair.object, "path": ["spec", "parameters", name], "msg": msg}
