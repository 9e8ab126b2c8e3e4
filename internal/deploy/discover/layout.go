package discover

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/deploy/kudo"
	"github.com/fleetvet/fleetvet/internal/files"
)

// reach says how the user came to a chart or a package.
type reach int

const (
	byWalk reach = iota
	// byFile means that one of its files is named, as by a pre-commit hook.
	byFile
	byName
)

// root is a chart or a package.
type root struct {
	path  string
	reach reach
	// hasOnlyDefaults says that a chart is named, and that nothing gives it values.
	hasOnlyDefaults bool
}

// layout recognises the directories of Helm or of KUDO.
type layout struct {
	// owned are the names, directly inside such a directory, that are checked by rendering it.
	owned   []string
	matches func(fsys fs.FS, dir string) bool
}

var (
	charts   = layout{owned: helm.Owned, matches: helm.IsChart}
	packages = layout{owned: kudo.Owned, matches: kudo.IsPackage}
)

// claim returns, by real path, the roots that the entries are or belong to, and marks the entries that those own.
func (g *graph) claim(kind layout) map[string]root {
	input, roots := g.input(), map[string]root{}
	meet := func(path string, reach reach) bool {
		realPath, err := input.Tree.Resolve(path)
		if err == nil {
			roots[realPath] = root{path: cmp.Or(roots[realPath].path, path), reach: max(roots[realPath].reach, reach)}
		}

		return err == nil
	}
	meetOwner := func(path string, reach reach) bool {
		owner := kind.owner(input.Tree, path)

		return owner != "" && !input.Ignores(path) && meet(owner, reach)
	}

	// entered holds the roots whose content is listed, and taken what they own, by the path that their entries start with.
	entered, taken := map[string]bool{}, map[string]bool{}

	for _, one := range g.entries {
		parent := filepath.Dir(one.path)
		isRoot := one.isDir && !one.isOwned && kind.matches(input.Tree, one.real) && !input.Ignores(one.path)

		switch {
		case one.data != nil || one.isOwned:
		case one.isNamed && isRoot:
			entered[one.path] = meet(one.path, byName)
		case one.isNamed && meetOwner(one.path, byFile),
			taken[parent], entered[parent] && slices.Contains(kind.owned, filepath.Base(one.path)),
			one.isLinked && !isRoot && one.err == nil && meetOwner(one.real, byWalk):
			taken[one.path], one.isOwned = true, true
		case isRoot:
			entered[one.path] = meet(one.path, byWalk)
		}
	}

	return roots
}

// owner returns the outermost root that a path is a part of, in the path's own terms, or "".
func (l layout) owner(tree files.Tree, path string) (owner string) {
	absolute, err := tree.Abs(path)

	for err == nil && absolute != filepath.Dir(absolute) {
		name := filepath.Base(absolute)
		path, absolute = filepath.Join(path, ".."), filepath.Dir(absolute)

		if slices.Contains(l.owned, name) && l.matches(tree, absolute) {
			owner = path
		}
	}

	return owner
}

// inChart reports whether a real path lies below a chart of the input, whose templates may read it as data, and whether in its crds/.
func (g *graph) inChart(realPath string) (isBelow, isCRD bool) {
	for below, dir := realPath, filepath.Dir(realPath); dir != below; below, dir = dir, filepath.Dir(dir) {
		if _, isChart := g.charts[dir]; isChart || g.byReal[dir] == nil && g.isChartAbove(dir) {
			isBelow, isCRD = true, isCRD || filepath.Base(below) == "crds"
		}
	}

	return isBelow, isCRD
}

// isChartAbove is helm.IsChart for a directory that holds the input, asked once.
func (g *graph) isChartAbove(dir string) bool {
	known, isKnown := g.chartsAbove.Load(dir)
	if !isKnown {
		known, _ = g.chartsAbove.LoadOrStore(dir, helm.IsChart(g.input().Tree, dir))
	}

	return known == true
}
