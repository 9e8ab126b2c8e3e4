package finding

import (
	"crypto/sha256"
	"fmt"
	"slices"
)

// Digest stands for a value, so that a finding does not keep its document in memory.
type Digest [sha256.Size]byte

// Key identifies a finding within its object, across updates and builds, wherever its lines and list items move.
type Key struct {
	Rule string
	// Field is the path, with each list item named and not numbered. Items without a name share one Field.
	Field   string
	Message string
	// Value is zero for a field that is missing.
	Value Digest
	// IsCollection says that the value is a map or a list.
	IsCollection bool
}

// Each of the comparisons clears the parts of a key that may change while the mistake stays the same.
// The stricter one runs first, so that a looser match cannot take the old finding that has an exact one.
var comparisons = []func(Key) Key{
	func(key Key) Key {
		// Any edit below a map or a list changes its value, so there the message stands for the fault.
		if key.IsCollection {
			key.Value = Digest{}
		}

		return key
	},
	func(key Key) Key {
		// A message may quote an index or a neighbour that has changed.
		key.Message = ""

		return key
	},
}

// Keys returns the key of each finding.
func Keys(findings []Finding) []Key {
	keys := make([]Key, len(findings))
	for i, found := range findings {
		keys[i] = found.Key
	}

	return keys
}

// Pair gives, for each key, the index of the earlier one that stands for the same
// mistake, or -1. Each earlier key is paired at most once.
func Pair(keys, earlier []Key) []int {
	pairs, isPaired := slices.Repeat([]int{-1}, len(keys)), make([]bool, len(earlier))

	for _, blank := range comparisons {
		waiting := map[Key][]int{}

		for j, old := range earlier {
			if key := blank(old); !isPaired[j] {
				waiting[key] = append(waiting[key], j)
			}
		}

		for i := range keys {
			if key := blank(keys[i]); pairs[i] < 0 && len(waiting[key]) > 0 {
				pairs[i], waiting[key] = waiting[key][0], waiting[key][1:]
				isPaired[pairs[i]] = true
			}
		}
	}

	return pairs
}

// Fingerprint is the identity that CI systems store between runs, given the file's path in the repository.
// Users' dismissed alerts depend on it, so it must never change.
func (f Finding) Fingerprint(file string) Digest {
	identity := []string{f.Rule, file, f.Object.String(), f.Path.String()}
	if f.Policy != nil {
		// One of a policy's rules may hold many checks, which only their messages tell apart.
		identity = append(identity, f.Message)
	}

	return sha256.Sum256(fmt.Appendf(nil, "%q", identity))
}
