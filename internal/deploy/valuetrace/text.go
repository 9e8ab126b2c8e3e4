package valuetrace

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fleetvet/fleetvet/internal/document"
)

// changeIndex finds changes by the text that they lead to.
type changeIndex struct {
	byResult map[string][]change
	lengths  []int // of those texts, longest first
}

func indexChanges(changes []change) changeIndex {
	index := changeIndex{byResult: map[string][]change{}}

	for _, one := range changes {
		if !slices.Contains(index.byResult[one.to], one) {
			index.byResult[one.to] = append(index.byResult[one.to], one)
			index.lengths = append(index.lengths, len(one.to))
		}
	}

	slices.SortFunc(index.lengths, func(a, b int) int { return b - a })
	index.lengths = slices.Compact(index.lengths)

	return index
}

func (x changeIndex) exact(from, to string) (change, bool) {
	for _, one := range x.byResult[to] {
		if one.from == from {
			return one, true
		}
	}

	return change{}, false
}

// around finds the change that makes two texts part after their first
// `same` bytes, and where it starts. The texts must go on alike after it.
func (x changeIndex) around(old, other string, same int) (change, int, bool) {
	for _, length := range x.lengths {
		for start := max(same-length, 0); start <= same && start+length <= len(other); start++ {
			for _, one := range x.byResult[other[start:start+length]] {
				rest, found := strings.CutPrefix(old[start:], one.from)
				if found && start+max(len(one.from), length) > same && firstByte(rest) == firstByte(other[start+length:]) {
					return one, start, true
				}
			}
		}
	}

	return change{}, 0, false
}

func firstByte(text string) string { return text[:min(len(text), 1)] }

// text compares two strings line by line.
func (c *comparison) text(node *yaml.Node, old, other string) {
	olds, others := strings.SplitAfter(old, "\n"), strings.SplitAfter(other, "\n")

	starts := make([]int, len(olds)+1)
	for i, line := range olds {
		starts[i+1] = starts[i] + len(line)
	}

	for i, j := range align(c, olds, others, skeleton) {
		if at := (site{node: node, offset: starts[i]}); !c.line(at, olds[i], others[j]) {
			place := document.InText
			if olds[i] == node.Value {
				place = c.placeOf(node)
			}

			c.unexplained = true
			c.strays = append(c.strays, stray{site: at, Landing: c.landing("", place), output: c.output, old: olds[i], other: others[j]})
		}
	}
}

// line reports whether the changes account for every difference.
func (c *comparison) line(at site, old, other string) bool {
	isAccounted := true

	for old != other {
		same := 0
		for same < min(len(old), len(other)) && old[same] == other[same] {
			same++
		}

		explanation, start, found := c.changes.around(old, other, same)
		oldEnd, otherEnd := start+len(explanation.from), start+len(explanation.to)

		if found {
			c.record(site{node: at.node, offset: at.offset + start}, explanation, document.InText)
		} else {
			isAccounted = false
			oldEnd, otherEnd = endOfWord(old, same), endOfWord(other, same)
		}

		old, other, at.offset = old[oldEnd:], other[otherEnd:], at.offset+oldEnd
	}

	return isAccounted
}

// endOfWord is where two lines may agree again, after a difference that nothing accounts for.
func endOfWord(line string, from int) int {
	if end := strings.IndexAny(line[from:], " ,;"); end >= 0 {
		return from + end + 1
	}

	return len(line)
}

var respellable = regexp.MustCompile(`(?i)%!\w\([^)]*\)|[-+.]?[0-9][0-9a-fox_.+-]*|\b(true|false|yes|no|on|off|y|n)\b`)

// skeleton is the text without what a swap may respell.
func skeleton(text string) string { return respellable.ReplaceAllString(text, "") }

// align yields the indexes of items that correspond. A swap can take another
// branch of a template, so lists of different lengths are matched by key, in order.
func align[T any](c *comparison, olds, others []T, key func(T) string) iter.Seq2[int, int] {
	if len(olds) == len(others) {
		key = func(T) string { return "" }
	} else {
		c.unexplained = true
	}

	waiting := map[string][]int{}
	for j, item := range others {
		waiting[key(item)] = append(waiting[key(item)], j)
	}

	return func(yield func(int, int) bool) {
		for i, item := range olds {
			if queue := waiting[key(item)]; len(queue) > 0 {
				if waiting[key(item)] = queue[1:]; !yield(i, queue[0]) {
					return
				}
			}
		}
	}
}
