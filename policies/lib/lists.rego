package fleetvet.lib.lists

# Takes a list of keys, or a map from positions to keys, and returns the position of each repeated key.
repeats(keys) := {place |
	pairs := sort([[key, at] | some at, key in keys])
	some i, [repeated, place] in pairs
	pairs[i - 1][0] == repeated
}
