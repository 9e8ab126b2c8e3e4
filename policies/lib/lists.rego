package fleetvet.lib.lists

# Takes a list of keys, or a map from places to keys, and returns each place whose key an earlier place has.
repeats(keys) := {place |
	pairs := sort([[key, at] | some at, key in keys])
	some i, [repeated, place] in pairs
	pairs[i - 1][0] == repeated
}
