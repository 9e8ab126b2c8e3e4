package unread

import (
	"maps"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/spell"
)

// advise looks for what an unread key was meant to be: another name beside it, or the same name elsewhere.
func (r *Reads) advise(values map[string]any, path fieldpath.Path) document.UnreadValue {
	note := document.UnreadValue{Path: path, Meant: r.meant(values, path)}
	if note.Meant != "" {
		return note
	}

	for _, home := range r.near(path) {
		isNamed := r.nodesAt(home[:len(home)-1]).below(nameOf(home[len(home)-1])) != nil
		if isNamed && unreadIn(at(values, path), r.nodesAt(home), nil, always) == nil {
			note.Homes = append(note.Homes, home)
		}
	}

	return note
}

// meant returns a key that is read beside the one at a path, is one slip away from it, and is not set itself. It returns "" if there is none.
func (r *Reads) meant(values map[string]any, path fieldpath.Path) string {
	parent, key := path[:len(path)-1], nameOf(path[len(path)-1])

	return spell.Nearest(key, slices.DeleteFunc(r.nodesAt(parent).names(), func(name string) bool {
		isSlip := strings.EqualFold(key, name) || spell.IsTypo(key, []string{name}) || spell.IsTypo(name, []string{key})

		return !isSlip || at(values, parent.Key(name)) != nil
	}))
}

// near returns the paths that have one level more or fewer above the last key, or nest a key that has dots.
func (r *Reads) near(path fieldpath.Path) []fieldpath.Path {
	last := len(path) - 1
	paths := []fieldpath.Path{slices.Concat(path[:last], fieldpath.New(strings.Split(nameOf(path[last]), ".")...))}

	for i := range slices.Backward(path) {
		for _, name := range r.nodesAt(path[:i]).names() {
			paths = append(paths, slices.Concat(path[:i].Key(name), path[i:]))
		}

		if i < last {
			paths = append(paths, slices.Concat(path[:i], path[i+1:]))
		}
	}

	return slices.CompactFunc(paths, func(a, b fieldpath.Path) bool { return fieldpath.Compare(a, b) == 0 })
}

// names returns the keys that are read by name.
func (v value) names() (names []string) {
	for _, n := range v {
		names = slices.AppendSeq(names, maps.Keys(n.entries))
	}

	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool { return name == anyKey || name == "" })
}
