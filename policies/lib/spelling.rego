# Finds the name that was probably meant.
package fleetvet.lib.spelling

# The closest candidate: one that differs only in case, or else by a typo or two. Undefined if none is close.
nearest(word, candidates) := min({candidate | some candidate in candidates; lower(candidate) == lower(word)}) if {
	some candidate in candidates
	lower(candidate) == lower(word)
} else := min(close) if {
	count(word) >= 3
	count(word) <= 64
	variants := with_one_deleted(lower(word))
	close := {candidate |
		some candidate in candidates
		abs(count(candidate) - count(word)) <= 2
		is_close(lower(word), variants, lower(candidate))
	}
}

# Two words that share a variant differ by one inserted, deleted, changed or swapped letter.
is_close(_, variants, candidate) if count(variants & with_one_deleted(candidate)) > 0

is_close(word, _, candidate) if startswith(candidate, word)

is_close(word, _, candidate) if startswith(word, candidate)

is_typo(word, candidate) if {
	abs(count(word) - count(candidate)) <= 1
	count(with_one_deleted(word) & with_one_deleted(candidate)) > 0
}

with_one_deleted(word) := {word} | {concat("", [substring(word, 0, i), substring(word, i + 1, -1)]) |
	some i in numbers.range(0, count(word) - 1)
}

# `; did you mean "x"?`, or nothing.
hint(word, candidates) := sprintf("; did you mean %q?", [nearest(word, candidates)]) if {
	nearest(word, candidates)
} else := ""
