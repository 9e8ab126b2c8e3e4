package unread

import (
	"maps"
	"slices"
)

// anyKey stands for a key or an index that is not a constant, as under range.
const anyKey = "\x00"

// node is something that an expression may give: a part of .Values, or what a template has made.
type node struct {
	kind kind
	// entries holds, for an input, the keys that are read of it, and for anything else what was put into it.
	entries map[string]value
	// merged holds the maps whose entries it has too.
	merged value
	// text is that of a constant.
	text string
	// isWhole says that an input is printed, or goes where the analysis cannot follow, so that every key below it is read.
	isWhole bool
	// isTop marks the .Values of a chart or a subchart.
	isTop bool
	// at is the first action that reads an input.
	at Place
}

type kind int

const (
	made kind = iota
	constant
	input
	// scope is the dot with which a chart's templates start.
	scope
)

// Place is a byte offset in a template's file.
type Place struct {
	File   string
	Offset int
}

// value holds all that an expression may give, whichever branches are taken.
type value []*node

func unknown() value { return value{{}} }

func holding(key string, entry value) value { return value{{entries: map[string]value{key: entry}}} }

func (n *node) put(key string, entry value) {
	if n.entries == nil {
		n.entries = map[string]value{}
	}

	n.entries[key] = slices.Concat(n.entries[key], entry)
}

// keys returns the constants that a value may be, or else anyKey.
func (v value) keys() (keys []string) {
	for _, n := range v {
		if n.kind == constant {
			keys = append(keys, n.text)
		} else {
			keys = append(keys, anyKey)
		}
	}

	return slices.Compact(slices.Sorted(slices.Values(keys)))
}

// reach returns the nodes of a value, once each, and all that next leads to from them.
func (a *analysis) reach(from value, next func(*node) value) (all value) {
	seen := map[*node]bool{}

	for waiting := slices.Clone(from); len(waiting) > 0 && a.step(); waiting = waiting[1:] {
		if n := waiting[0]; !seen[n] {
			seen[n], all, waiting = true, append(all, n), append(waiting, next(n)...)
		}
	}

	return all
}

// union leaves out repeats, which would double with each assignment.
func (a *analysis) union(values ...value) value {
	return a.reach(slices.Concat(values...), func(*node) value { return nil })
}

// get reads one of some keys.
func (a *analysis) get(from value, keys ...string) (found value) {
	for _, n := range a.reach(from, func(n *node) value { return n.merged }) {
		for _, key := range keys {
			if n.kind == input && n.entries[key] == nil {
				n.put(key, value{{kind: input, at: a.at}})
			}

			switch {
			case n.kind != made:
				found = append(found, n.entries[key]...)
			case key == anyKey:
				found = append(found, n.contents()...)
			default:
				found = append(append(found, n.entries[key]...), n.entries[anyKey]...)
			}
		}
	}

	if found == nil {
		return unknown()
	}

	return found
}

func (n *node) contents() (all value) {
	for _, key := range slices.Sorted(maps.Keys(n.entries)) {
		all = append(all, n.entries[key]...)
	}

	return all
}

// consume reads all of the inputs in some values. A scope is passed around everywhere and printed nowhere, so it does not count.
func (a *analysis) consume(values ...value) {
	inside := func(n *node) value {
		if n.kind != made {
			return nil
		}

		return append(n.contents(), n.merged...)
	}

	for _, n := range a.reach(slices.Concat(values...), inside) {
		n.isWhole = true
	}
}
