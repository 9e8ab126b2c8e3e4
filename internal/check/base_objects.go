package check

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/finding"
)

// maxMoved limits the moved copies of one object that are compared with each other, so that the time stays linear.
const maxMoved = 64

// update is an object in both revisions.
type update struct{ old, next *entry }

// pairObjects pairs each object with the one of its identity in the same home, or else with one that has plainly moved.
// A wrong pair would give a false error, so whatever is ambiguous is returned apart, as unsure.
func pairObjects(then, now []*entry) (pairs, unsure []update) {
	left, arrived := map[finding.Ref][]*entry{}, map[finding.Ref][]*entry{}
	before, after := byKey(then), byKey(now)

	for at, old := range before {
		switch next := after[at]; {
		case len(old) == 1 && len(next) == 1:
			pairs = append(pairs, update{old: old[0], next: next[0]})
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
				pairs = append(pairs, update{old: old, next: next})
			}
		}
	}

	return pairs, possibleUpdates(then, now, pairs)
}

// possibleUpdates returns each unpaired object whose identity the base has unpaired too, but never with the same content.
func possibleUpdates(then, now []*entry, pairs []update) []update {
	type content struct {
		finding.Ref
		digest finding.Digest
	}

	isPaired := map[*entry]bool{}
	for _, pair := range pairs {
		isPaired[pair.old], isPaired[pair.next] = true, true
	}

	// Of several earlier forms, the one with the first home is named, whatever the order of the workers.
	first, contents := map[finding.Ref]*entry{}, map[content]bool{}

	for _, old := range then {
		if isPaired[old] {
			continue
		}

		contents[content{old.Ref, old.digest}] = true

		if other := first[old.Ref]; other == nil || old.home < other.home {
			first[old.Ref] = old
		}
	}

	var possible []update

	for _, next := range now {
		if old := first[next.Ref]; old != nil && !isPaired[next] && !contents[content{next.Ref, next.digest}] {
			possible = append(possible, update{old: old, next: next})
		}
	}

	return possible
}

func byKey(entries []*entry) map[docKey][]*entry {
	index := map[docKey][]*entry{}
	for _, one := range entries {
		index[one.docKey] = append(index[one.docKey], one)
	}

	return index
}

// closest returns the candidate that is more like an object than any other is, or nil.
func closest(one *entry, candidates []*entry) *entry {
	var (
		best *entry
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
func likeness(a, b *entry) int {
	shared := sharedTail(a.home, b.home)

	switch {
	case a.subject.Cluster != "" && b.subject.Cluster != "" && a.subject.Cluster != b.subject.Cluster:
		return 0
	case a.subject.Cluster != "" && b.subject.Cluster != "", a.subject.Scope == "" && b.subject.Scope == "", (a.subject.Scope == "" || b.subject.Scope == "") && a.subject.File == b.subject.File:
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
