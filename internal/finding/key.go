package finding

import (
	"crypto/sha256"
	"fmt"
)

// Digest stands for a value, so that a finding does not keep its document in memory.
type Digest [sha256.Size]byte

// Key identifies a finding across versions of its object, wherever the object and its list items move.
type Key struct {
	Rule, Object string
	// Field is the path, with each list item named and not numbered. Items without a name share one Field.
	Field   string
	Message string
	// Value is zero for a field that is missing.
	Value Digest
	// IsCollection says that the value is a map or a list.
	IsCollection bool
}

// comparisons each blank out what may differ between a finding and its earlier self.
// The stricter comes first, so that an earlier finding is paired with its own successor.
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

// Pair says of each finding whether it is one of the earlier ones, and returns
// the earlier ones that are left. Each of those is paired at most once.
func Pair(findings, earlier []Finding) (isOld []bool, gone []Finding) {
	isOld = make([]bool, len(findings))
	isPaired := make([]bool, len(earlier))

	for _, blank := range comparisons {
		waiting := map[Key][]int{}

		for j, old := range earlier {
			if key := blank(old.Key); !isPaired[j] {
				waiting[key] = append(waiting[key], j)
			}
		}

		for i, found := range findings {
			if key := blank(found.Key); !isOld[i] && len(waiting[key]) > 0 {
				isOld[i], isPaired[waiting[key][0]], waiting[key] = true, true, waiting[key][1:]
			}
		}
	}

	for j, old := range earlier {
		if !isPaired[j] {
			gone = append(gone, old)
		}
	}

	return isOld, gone
}

// Fingerprint is the identity that CI systems store between runs, given the file's path in the repository.
// Users' dismissed alerts depend on it, so it must never change.
func (f Finding) Fingerprint(file string) Digest {
	identity := []string{f.Rule, file, f.Object, f.Path.String()}
	if f.Policy != nil {
		// One of a policy's rules may hold many checks, which only their messages tell apart.
		identity = append(identity, f.Message)
	}

	return sha256.Sum256(fmt.Appendf(nil, "%q", identity))
}
