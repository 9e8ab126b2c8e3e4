package gitops

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
)

// roots finds the declarations that someone applies by hand. Any other must wait for the build
// that produces it, since that build may patch it or fill in its variables.
type roots struct {
	*run
	// parents holds, for each file, the other files whose declarations deploy it.
	parents map[string][]string
	// tops holds, for each file, the top-level kustomizations that take it in.
	tops map[string][]string
	// managed holds the directories that Flux Kustomizations deploy, with the files that declare them.
	managed map[string][]string
	// applied holds the top-level kustomizations whose declarations have been returned.
	applied map[string]bool
}

// newRoots returns a function that gives the next declarations to deploy, until every file is followed.
func (r *run) newRoots() func() ([]declaration, bool) {
	g := roots{run: r, parents: map[string][]string{}, tops: map[string][]string{}, managed: map[string][]string{}, applied: map[string]bool{}}

	for file, docs := range r.declared {
		for _, doc := range docs {
			dirs, reached := r.reach(declaration{field: fieldOf(doc), cluster: &cluster{}, anchor: file})

			for _, child := range reached {
				if child != file && r.declared[child] != nil {
					g.parents[child] = append(g.parents[child], file)
				}
			}

			for _, dir := range dirs {
				g.managed[dir] = append(g.managed[dir], file)
			}
		}
	}

	for _, dir := range r.Builder.TopDirs() {
		for _, file := range r.Builder.Files(dir) {
			if r.declared[file] != nil {
				g.tops[file] = append(g.tops[file], dir)
			}
		}
	}

	return g.next
}

// reach returns the files that a declaration deploys, as far as that shows without a build, and Flux's directory.
func (r *run) reach(one declaration) (dirs, reached []string) {
	if kindOf(one.doc) == fluxKustomization {
		if place := r.fluxPlace(one, one.at("spec", "sourceRef"), one.at("spec", "path")); place.dir != "" {
			return []string{place.dir}, r.fluxFiles(one, place)
		}
	}

	if kindOf(one.doc) == application {
		for _, from := range sourcesOf(one) {
			if place := r.argoPlace(one, from, from.at("path").text()); place.dir != "" {
				reached = append(reached, r.argoFiles(from, place)...)
			}
		}
	}

	return nil, reached
}

func (g roots) next() ([]declaration, bool) {
	isLeft := func(file string) bool { return !g.followed[file] }
	left := slices.DeleteFunc(slices.Sorted(maps.Keys(g.declared)), func(file string) bool { return !isLeft(file) })

	if len(left) == 0 {
		return nil, false
	}

	first := slices.DeleteFunc(slices.Clone(left), func(file string) bool { return slices.ContainsFunc(g.parents[file], isLeft) })
	if len(first) == 0 {
		// The rest deploy each other. The one with the most children is the likeliest start.
		first = []string{slices.MaxFunc(left, func(a, b string) int { return g.children(a) - g.children(b) })}
	}

	// An ApplicationSet may deploy any of the others, which shows only once it is expanded.
	if sets := slices.DeleteFunc(slices.Clone(first), g.lacksSet); len(sets) > 0 {
		first = sets
	}

	var declarations []declaration

	for _, file := range first {
		declarations = append(declarations, g.of(file)...)
		g.followed[file] = true
	}

	return declarations, true
}

func (g roots) children(file string) (count int) {
	for _, parents := range g.parents {
		if slices.Contains(parents, file) {
			count++
		}
	}

	return count
}

func (g roots) lacksSet(file string) bool {
	return !slices.ContainsFunc(g.declared[file], func(doc document.Document) bool { return kindOf(doc) == applicationSet })
}

// of returns a file's declarations: as kustomize builds them, if it takes the file in, and else as they are written.
func (g roots) of(file string) []declaration {
	var (
		declarations []declaration
		isBuilt      bool
	)

	for _, dir := range g.tops[file] {
		if wasBuilt, isKnown := g.applied[dir]; isKnown {
			isBuilt = isBuilt || wasBuilt

			continue
		}

		docs := g.Builder.Top(g.ctx, dir).Find("Kustomization", "HelmRelease", "Application", "ApplicationSet", "GitRepository", "ConfigMap", "Secret")
		g.applied[dir] = len(docs) > 0
		isBuilt = isBuilt || len(docs) > 0

		for _, one := range g.declare(docs, file, dir) {
			one.isAffected = slices.ContainsFunc(g.Builder.Files(dir), g.Builder.IsAsked)
			declarations = append(declarations, one)
		}

		for _, other := range g.Builder.Files(dir) {
			// One that has a parent is produced again, with its parent's changes.
			g.followed[other] = g.followed[other] || len(docs) > 0 && g.parents[other] == nil
		}
	}

	if isBuilt {
		return declarations
	}

	declarations = g.declare(g.declared[file], file, filepath.Dir(file))
	for i := range declarations {
		declarations[i].mayBePatched = declarations[i].mayBePatched || g.tops[file] != nil
	}

	return declarations
}

// declare makes declarations for the cluster of a directory. Where one deploys the others, it stands for them all.
func (g roots) declare(docs []document.Document, file, dir string) []declaration {
	var all []declaration

	for _, doc := range docs {
		if !isDeclaration(doc) {
			continue
		}

		one := declaration{field: fieldOf(doc), cluster: g.clusterOf(dir), anchor: file}

		if dirs, reached := g.reach(one); slices.Contains(reached, file) {
			if len(dirs) > 0 {
				one.cluster = g.clusterOf(dirs[0])
			}

			one.cluster.learn(docs)

			return []declaration{one}
		}

		one.mayBePatched = g.parents[file] != nil || g.isManaged(file)
		all = append(all, one)
	}

	g.clusterOf(dir).learn(docs)

	return all
}

// isManaged reports whether a file lies in a directory that another file's Kustomization deploys.
// If that does not produce it, it is switched off for now, and was written with that parent in mind.
func (g roots) isManaged(file string) bool {
	return slices.ContainsFunc(files.Above(file), func(dir string) bool {
		return slices.ContainsFunc(g.managed[dir], func(other string) bool { return other != file })
	})
}
