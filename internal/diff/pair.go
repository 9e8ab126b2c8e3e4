package diff

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/finding"
)

// maxMoved limits the moved copies of one object that are compared with each other, so that the time stays linear.
const maxMoved = 64

// Pair is an object in both revisions.
type Pair struct{ Old, New *Entry }

// copyKey is the same for two copies of an object.
type copyKey struct {
	finding.Ref
	digest finding.Digest
}

// pairObjects pairs each object with the one of its identity in the same home, or else with one that has plainly moved.
// A wrong pair would give a false error, so whatever is ambiguous is returned apart, as unsure.
func pairObjects(then, now []*Entry) (pairs, unsure []Pair) {
	left, arrived := map[finding.Ref][]*Entry{}, map[finding.Ref][]*Entry{}
	before, after := byKey(then), byKey(now)

	for at, old := range before {
		switch next := after[at]; {
		case len(old) == 1 && len(next) == 1:
			pairs = append(pairs, Pair{Old: old[0], New: next[0]})
		case len(old) == 1 && len(next) == 0:
			left[at.Ref] = append(left[at.Ref], old[0])
		}
	}

	for at, next := range after {
		if len(next) == 1 && before[at] == nil && left[at.Ref] != nil {
			arrived[at.Ref] = append(arrived[at.Ref], next[0])
		}
	}

	for id, candidates := range arrived {
		if len(candidates) > maxMoved || len(left[id]) > maxMoved {
			continue
		}

		for _, next := range candidates {
			if old := closest(next, left[id]); old != nil && closest(old, candidates) == next {
				pairs = append(pairs, Pair{Old: old, New: next})
			}
		}
	}

	return pairs, possibleUpdates(then, now, pairs)
}

// possibleUpdates returns each unpaired object whose identity the base has unpaired too, but never with the same content.
func possibleUpdates(then, now []*Entry, pairs []Pair) []Pair {
	isPaired := map[*Entry]bool{}
	for _, pair := range pairs {
		isPaired[pair.Old], isPaired[pair.New] = true, true
	}

	// Of several earlier forms, the one with the first home is named, whatever the order of the workers.
	first, contents := map[finding.Ref]*Entry{}, map[copyKey]bool{}

	for _, old := range then {
		if isPaired[old] {
			continue
		}

		contents[copyKey{old.Ref, old.digest}] = true

		if other := first[old.Ref]; other == nil || old.Home < other.Home {
			first[old.Ref] = old
		}
	}

	var possible []Pair

	for _, next := range now {
		if old := first[next.Ref]; old != nil && !isPaired[next] && !contents[copyKey{next.Ref, next.digest}] {
			possible = append(possible, Pair{Old: old, New: next})
		}
	}

	return possible
}

func byKey(entries []*Entry) map[Key][]*Entry {
	index := map[Key][]*Entry{}
	for _, one := range entries {
		index[one.Key] = append(index[one.Key], one)
	}

	return index
}

// closest returns the candidate that is more like an object than any other is, or nil.
func closest(one *Entry, candidates []*Entry) *Entry {
	var (
		best *Entry
		top  int
	)

	for _, other := range candidates {
		if score := likeness(one, other); score > top {
			best, top = other, score
		} else if score == top {
			best = nil
		}
	}

	return best
}

// likeness is 0 for objects that may be meant for two clusters, as those of a removed overlay and of an added one are.
func likeness(a, b *Entry) int {
	shared := sharedTail(a.Home, b.Home)

	switch {
	case a.Subject.Cluster != "" && b.Subject.Cluster != "" && a.Subject.Cluster != b.Subject.Cluster:
		return 0
	case a.Subject.Cluster != "" && b.Subject.Cluster != "", a.Subject.Scope == "" && b.Subject.Scope == "", (a.Subject.Scope == "" || b.Subject.Scope == "") && a.Subject.File == b.Subject.File:
		return 1 + shared
	default:
		return shared
	}
}

// sharedTail counts the last parts that two paths have in common.
func sharedTail(a, b string) int {
	first, second := strings.Split(a, string(filepath.Separator)), strings.Split(b, string(filepath.Separator))
	slices.Reverse(first)
	slices.Reverse(second)

	shared := 0
	for shared < min(len(first), len(second)) && first[shared] == second[shared] {
		shared++
	}

	return shared
}
