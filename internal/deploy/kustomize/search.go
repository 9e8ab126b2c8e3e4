package kustomize

import (
	"context"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
)

// names turns real paths into the names that the user knows.
type names struct {
	walked map[string]string
	// workDir is empty if the user gave absolute paths.
	workDir string
	// asked holds the real paths that are at or below the input's paths.
	asked map[string]bool
	// scaffolds holds those of them that are templates for other directories.
	scaffolds map[string]bool
}

func newNames(input deploy.Input, entries []deploy.Entry) names {
	n := names{walked: map[string]string{}, asked: map[string]bool{}, scaffolds: map[string]bool{}}

	if slices.ContainsFunc(input.Paths, func(path string) bool { return !filepath.IsAbs(path) }) {
		n.workDir, _ = input.Tree.Resolve(".")
	}

	for _, entry := range entries {
		if _, isKnown := n.walked[entry.Real]; !isKnown && !entry.IsStream {
			n.walked[entry.Real], n.asked[entry.Real] = entry.Path, !input.Ignores(entry.Path)

			if entry.IsScaffold {
				n.scaffolds[entry.Real] = true
			}
		}
	}

	return n
}

func (n names) of(realPath string) string {
	if name, isWalked := n.walked[realPath]; isWalked {
		return name
	}

	if relative, err := filepath.Rel(n.workDir, realPath); err == nil {
		return relative
	}

	return realPath
}

// holdsAsked reports whether any of the input lies below a directory.
func (n names) holdsAsked(dir string) bool {
	for path := range n.asked {
		if files.IsWithin(dir, path) {
			return true
		}
	}

	return false
}

// search finds the kustomizations in and around the input, and picks the top-level ones.
func (b *Builder) search(ctx context.Context, entries []deploy.Entry) {
	for _, dir := range b.candidates(ctx, entries) {
		if l := b.layer(dir); l != nil && !b.input.Ignores(b.names.of(l.file)) && !b.input.IsChartTemplate(l.file) {
			b.known = append(b.known, l)
		}
	}

	if b.BuildsNamed && b.namesOnlyKustomizations(entries) {
		b.known = slices.DeleteFunc(b.known, func(l *layer) bool { return !b.IsAsked(l.file) })
	}

	b.tops = b.outermost()
}

// candidates returns the directories that may hold a kustomization.
func (b *Builder) candidates(ctx context.Context, entries []deploy.Entry) []string {
	dirs, roots := map[string]bool{}, map[string]bool{}

	for _, entry := range entries {
		if entry.IsFixture {
			continue
		}

		if !entry.IsStream && !entry.IsDir && !entry.Linked && isKustomizationName(entry.Path) {
			dirs[filepath.Dir(entry.Real)] = true
		} else if entry.IsDir && entry.Named || entry.Linked && isKustomizationName(entry.Path) {
			dirs[b.directoryOf(entry)] = true
		}
	}

	for _, entry := range entries {
		if entry.Named && !entry.IsStream {
			roots[b.searchRoot(b.directoryOf(entry), dirs)] = true
		}
	}

	b.lookAroundEach(ctx, roots)

	for _, entry := range b.around {
		if isKustomizationName(entry.Path) {
			dirs[filepath.Dir(entry.Real)] = true
		}
	}

	return slices.Sorted(maps.Keys(dirs))
}

// namesOnlyKustomizations reports whether "kustomize build" would take each path that the user names.
func (b *Builder) namesOnlyKustomizations(entries []deploy.Entry) bool {
	return !slices.ContainsFunc(entries, func(entry deploy.Entry) bool {
		return entry.Named && (!entry.IsDir || b.layer(entry.Real) == nil || b.layer(entry.Real).isComponent)
	})
}

// directoryOf returns the real path of a directory, or of the one that a file stands in.
func (b *Builder) directoryOf(entry deploy.Entry) string {
	if entry.IsDir {
		return entry.Real
	}

	dir, _ := b.input.Tree.Resolve(filepath.Dir(entry.Path))

	return dir
}

// searchRoot returns the directory in which to look for the builds that use a named one, or "".
// Outside a git repository nothing says where a project ends, so it searches only if kustomize is in use there.
func (b *Builder) searchRoot(dir string, found map[string]bool) string {
	if root := b.input.Tree.OuterGitRoot(dir); root != "" {
		return root
	}

	var root string

	for _, above := range append([]string{dir}, files.Above(dir)...) {
		if b.HasKustomization(above) {
			root, found[above] = above, true
		}
	}

	if workDir, err := b.input.Tree.Resolve("."); root != "" && err == nil && files.IsWithin(workDir, root) && workDir != filepath.Dir(workDir) {
		return workDir
	}

	return root
}

// lookAroundEach searches the outermost of the roots that the walk has not entered.
func (b *Builder) lookAroundEach(ctx context.Context, roots map[string]bool) {
	var searched []string

	for _, root := range slices.Sorted(maps.Keys(roots)) {
		_, isWalked := b.names.walked[root]
		if root != "" && !isWalked && !slices.ContainsFunc(searched, func(outer string) bool { return files.IsWithin(outer, root) }) {
			searched = append(searched, root)
			b.lookAround(ctx, root)
		}
	}
}

// lookAround lists the YAML files below a directory that the input's walk has not met.
func (b *Builder) lookAround(ctx context.Context, root string) {
	// What cannot be listed here was not asked for.
	b.input.Tree.Walk(ctx, root, func(path string, entry fs.DirEntry) bool {
		if _, isWalked := b.names.walked[path]; isWalked || !entry.IsDir() && (!deploy.IsManifestName(path) || filepath.Ext(path) == ".json") {
			return false
		}

		name := b.names.of(path)
		if b.input.Ignores(name) || entry.IsDir() && deploy.IsFixtureDir(path) && !b.names.holdsAsked(path) {
			return false
		}

		if !entry.IsDir() {
			b.around = append(b.around, deploy.Entry{Path: name, Real: path, Linked: !entry.Type().IsRegular()})
		}

		return true
	})
}

// outermost returns the kustomizations that no other includes, and one of each cycle that none of those leads to.
func (b *Builder) outermost() []*layer {
	included, reached := map[string]bool{}, map[*layer]bool{}

	for _, l := range b.known {
		for _, s := range l.steps {
			included[s.dir] = true
		}
	}

	var tops []*layer

	add := func(top *layer) {
		for _, l := range b.reach(top) {
			reached[l] = true
		}

		// A component cannot be built alone.
		if !top.isComponent && !b.isFluxObject(top) {
			tops = append(tops, top)
		}
	}

	for _, l := range b.known {
		if !included[l.dir] {
			add(l)
		}
	}

	for _, l := range b.known {
		if !reached[l] && slices.ContainsFunc(b.stepsBelow(l), func(s *step) bool { return s.dir == l.dir }) {
			add(l)
		}
	}

	return tops
}

// isFluxObject recognises Flux's Kustomization in a file that is named after its kind. Nobody builds that.
func (b *Builder) isFluxObject(l *layer) bool {
	if l.invalid == nil || l.invalid.skip != nil || len(l.steps) > 0 {
		return false
	}

	return slices.ContainsFunc(document.Peek(b.input.Tree, l.file), func(doc document.Document) bool {
		return strings.HasPrefix(doc.Text("apiVersion"), "kustomize.toolkit.fluxcd.io/") && doc.Text("spec", "sourceRef", "name") != ""
	})
}

func (b *Builder) concernsInput(top *layer) bool {
	return slices.ContainsFunc(b.filesBelow(top), b.IsAsked)
}

// IsAsked reports whether a file is among those that the user wants checked.
func (b *Builder) IsAsked(file string) bool {
	// A kustomization may be a link.
	return b.names.asked[file] || b.names.asked[filepath.Dir(file)] && isKustomizationName(file) && !b.input.Ignores(b.names.of(file))
}

// filesBelow returns the files that a build of the layer reads.
func (b *Builder) filesBelow(top *layer) []string {
	var all []string

	for _, l := range b.reach(top) {
		all = append(all, l.file)
		for _, s := range l.steps {
			all = append(all, s.files...)
		}
	}

	return all
}
