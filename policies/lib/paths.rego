package fleetvet.lib.paths

# The path of something inside a node.
below(node, steps) := array.concat(node.path, steps)

last(path) := path[count(path) - 1]

parent(path) := array.slice(path, 0, count(path) - 1)

is_under(path, prefix) if array.slice(path, 0, count(prefix)) == prefix

# Kubernetes' notation: spec.template.metadata.labels[build].
field(path) := trim_prefix(concat("", [step(path, i) | some i, _ in path]), ".")

step(path, i) := sprintf("[%d]", [path[i]]) if {
	is_number(path[i])
} else := sprintf("[%s]", [path[i]]) if {
	in_brackets(path, i)
} else := concat("", [".", path[i]])

in_brackets(path, i) if not regex.match(`^[A-Za-z_][A-Za-z0-9_-]*$`, path[i])

in_brackets(path, i) if path[i - 1] in {"labels", "annotations", "matchLabels", "nodeSelector"}

# A short name for the value at a path: "image", or "args[2]" for an item of a list.
name(path) := sprintf("%v[%d]", [last(parent(path)), last(path)]) if {
	is_number(last(path))
} else := last(path)
