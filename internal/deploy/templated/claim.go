// Package templated is what the sources of Helm charts and KUDO packages share:
// finding such directories among the entries, and making documents of what they render.
package templated

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/fleetvet/fleetvet/internal/deploy"
)

// Reach says how the user came to a chart or a package.
type Reach int

const (
	// ByWalk means that it lies below a named directory.
	ByWalk Reach = iota
	// ByFile means that one of its files is named, as by a pre-commit hook.
	ByFile
	// ByName means that it is named itself.
	ByName
)

// Root is a chart or a package.
type Root struct {
	Path  string
	Reach Reach
}

// Layout recognises one tool's directories. It is not safe for concurrent use.
type Layout struct {
	// Owned are the names, directly inside such a directory, that are checked by rendering it.
	Owned []string
	// Matches reports whether a directory is one.
	Matches func(dir string) bool

	matched map[string]bool
}

// IsRoot is Matches, asked once for each absolute path.
func (l *Layout) IsRoot(dir string) bool {
	if l.matched == nil {
		l.matched = map[string]bool{}
	}

	if _, known := l.matched[dir]; !known {
		l.matched[dir] = l.Matches(dir)
	}

	return l.matched[dir]
}

// Claim returns the roots that the entries are or belong to, and the entries that no root owns.
func (l *Layout) Claim(input deploy.Input, entries []deploy.Entry) (roots []Root, rest []deploy.Entry) {
	byRealPath, taken := map[string]Root{}, map[string]bool{}

	meet := func(path string, reach Reach) bool {
		realPath, err := input.Tree.Resolve(path)
		if err == nil {
			known := byRealPath[realPath]
			byRealPath[realPath] = Root{Path: cmp.Or(known.Path, path), Reach: max(known.Reach, reach)}
		}

		return err == nil
	}
	meetOwner := func(path string, reach Reach) bool {
		owner, found := l.owner(input, path)

		return found && !input.Ignores(path) && meet(owner, reach)
	}

	// entered holds the roots whose content is listed, by the path that their entries start with.
	entered := map[string]bool{}

	for _, entry := range entries {
		parent := filepath.Dir(entry.Path)
		isRoot := entry.IsDir && !entry.IsFixture && l.IsRoot(entry.Real) && !input.Ignores(entry.Path)

		switch {
		case entry.IsStream:
		case entry.Named && isRoot:
			entered[entry.Path] = meet(entry.Path, ByName)
		case entry.Named && meetOwner(entry.Path, ByFile),
			taken[parent], entered[parent] && slices.Contains(l.Owned, filepath.Base(entry.Path)),
			entry.Linked && !isRoot && entry.Err == nil && meetOwner(entry.Real, ByWalk):
			taken[entry.Path] = true

			continue
		case isRoot:
			entered[entry.Path] = meet(entry.Path, ByWalk)
		}

		rest = append(rest, entry)
	}

	for _, realPath := range slices.Sorted(maps.Keys(byRealPath)) {
		roots = append(roots, byRealPath[realPath])
	}

	return roots, rest
}

// owner returns the outermost root that a path is a part of, in the path's own terms.
func (l *Layout) owner(input deploy.Input, path string) (owner string, found bool) {
	absolute, err := input.Tree.Abs(path)

	for err == nil && absolute != filepath.Dir(absolute) {
		name := filepath.Base(absolute)
		path, absolute = filepath.Join(path, ".."), filepath.Dir(absolute)

		if slices.Contains(l.Owned, name) && l.IsRoot(absolute) {
			owner, found = path, true
		}
	}

	return owner, found
}
