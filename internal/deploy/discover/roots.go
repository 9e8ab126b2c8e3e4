package discover

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
)

// roots finds the declarations that someone applies by hand. Any other must wait for the build
// that produces it, since that build may patch it or fill in its variables.
type roots struct {
	*graph
	// parents holds, for each file, the other files whose declarations deploy it.
	parents map[string][]string
	// topsOf holds, for each file, the top-level kustomizations that take it in.
	topsOf map[string][]*task
	// managed holds the directories that Flux Kustomizations deploy, with the files that declare them.
	managed map[string][]string
	// applied holds the top-level kustomizations whose declarations have been planned.
	applied map[*task]bool
}

func (g *graph) newRoots() roots {
	r := roots{graph: g, parents: map[string][]string{}, topsOf: map[string][]*task{}, managed: map[string][]string{}, applied: map[*task]bool{}}

	for file, docs := range g.declared {
		for _, doc := range docs {
			dir, reached := r.reach(r.declaration(doc, &gitops.Cluster{}, file))
			r.managed[dir] = append(r.managed[dir], file)

			for _, child := range reached {
				if child != file && g.declared[child] != nil {
					r.parents[child] = append(r.parents[child], file)
				}
			}
		}
	}

	for _, top := range g.tops() {
		for _, file := range top.Inputs {
			if g.declared[file] != nil {
				r.topsOf[file] = append(r.topsOf[file], top)
			}
		}
	}

	return r
}

func (r roots) declaration(doc document.Document, in *gitops.Cluster, anchor string) gitops.Declaration {
	return gitops.Declaration{Field: gitops.FieldOf(doc), Checkout: r.Checkout, Cluster: in, Anchor: anchor}
}

// reach returns the files that a declaration deploys, as far as that shows without a build, and Flux's directory.
func (r roots) reach(by gitops.Declaration) (dir string, reached []string) {
	if gitops.KindOf(by.Doc) == gitops.HelmRelease {
		return "", nil
	}

	for _, node := range r.nodesOf(by) {
		if node.Kind != deploy.Release && gitops.KindOf(by.Doc) != gitops.ApplicationSet {
			reached = append(reached, node.Inputs...)
		}

		if gitops.KindOf(by.Doc) == gitops.Kustomization {
			dir = node.Root
		}
	}

	return dir, reached
}

// planNext plans the next roots, and returns false once every file is followed.
func (r roots) planNext() bool {
	isLeft := func(file string) bool { return !r.followed[file] }

	left := slices.DeleteFunc(slices.Sorted(maps.Keys(r.declared)), func(file string) bool { return !isLeft(file) })
	if len(left) == 0 {
		return false
	}

	first := slices.DeleteFunc(slices.Clone(left), func(file string) bool { return slices.ContainsFunc(r.parents[file], isLeft) })
	if len(first) == 0 {
		// The rest deploy each other. The one with the most children is the likeliest start.
		children := map[string]int{}

		for _, parents := range r.parents {
			for _, parent := range slices.Compact(slices.Sorted(slices.Values(parents))) {
				children[parent]++
			}
		}

		first = []string{slices.MaxFunc(left, func(a, b string) int { return children[a] - children[b] })}
	}

	// An ApplicationSet may deploy any of the others, which shows only once it is expanded.
	if sets := slices.DeleteFunc(slices.Clone(first), r.lacksSet); len(sets) > 0 {
		first = sets
	}

	tops := map[*task]bool{}

	for _, file := range first {
		for _, top := range r.topsOf[file] {
			tops[top] = true
		}
	}

	r.renderAll(slices.Collect(maps.Keys(tops)))

	var all []rootDeclaration

	for _, file := range first {
		all = append(all, r.of(file)...)
		r.followed[file] = true
	}

	// By now each cluster knows the sources that stand beside any of its roots.
	for _, one := range all {
		evidence := deploy.Declared
		if gaps := r.placeholdersIn(one.Doc); len(gaps) > 0 {
			evidence, one.Field = deploy.Found, gitops.FieldOf(one.Doc.With(gaps...))
		}

		r.plan(one.Declaration, one.parent, evidence)
	}

	return true
}

// rootDeclaration is one that someone applies by hand: as it is written, or from the parent that they build.
type rootDeclaration struct {
	gitops.Declaration
	parent *task
}

func (r roots) lacksSet(file string) bool {
	return !slices.ContainsFunc(r.declared[file], func(doc document.Document) bool { return gitops.KindOf(doc) == gitops.ApplicationSet })
}

// of returns a file's declarations: as kustomize builds them, if it takes the file in, and else as they are written.
func (r roots) of(file string) (all []rootDeclaration) {
	isBuilt := false

	for _, top := range r.topsOf[file] {
		if isBuilt = isBuilt || top.output.IsMade; !top.output.IsMade || r.applied[top] {
			continue
		}

		r.applied[top] = true
		all = append(all, r.declare(top.output.Documents, file, top.Root, top)...)

		for _, other := range top.Inputs {
			// One that has a parent is produced again, with its parent's changes.
			r.followed[other] = r.followed[other] || r.parents[other] == nil
		}
	}

	if isBuilt {
		return all
	}

	all = r.declare(r.declared[file], file, filepath.Dir(file), nil)
	for i := range all {
		all[i].MayBePatched = all[i].MayBePatched || r.topsOf[file] != nil
	}

	return all
}

// declare makes declarations for the cluster of a directory. If one of them deploys this file, it is the only root.
func (r roots) declare(docs []document.Document, file, dir string, parent *task) (all []rootDeclaration) {
	for _, doc := range docs {
		if !gitops.IsDeclaration(doc) {
			continue
		}

		one := rootDeclaration{Declaration: r.declaration(doc, r.clusterOf(dir), file), parent: parent}
		if own, reached := r.reach(one.Declaration); slices.Contains(reached, file) {
			one.Cluster = r.clusterOf(cmp.Or(own, dir))
			one.Cluster.Learn(docs...)

			return []rootDeclaration{one}
		}

		one.MayBePatched = r.parents[file] != nil || r.isManaged(file)
		all = append(all, one)
	}

	r.clusterOf(dir).Learn(docs...)

	return all
}

func (g *graph) clusterOf(dir string) *gitops.Cluster {
	if g.clusters[dir] == nil {
		g.clusters[dir] = &gitops.Cluster{Dir: dir, Name: g.input().Name(dir)}
	}

	return g.clusters[dir]
}

// isManaged reports whether a file lies in a directory that another file's Kustomization deploys.
// If that does not produce it, it is switched off for now, and was written with that parent in mind.
func (r roots) isManaged(file string) bool {
	return slices.ContainsFunc(files.Above(file), func(dir string) bool {
		return slices.ContainsFunc(r.managed[dir], func(other string) bool { return other != file })
	})
}

// placeholdersIn returns those in a root's name, source or destination. They reach its objects, so it counts as only found.
func (r roots) placeholdersIn(doc document.Document) []document.Gap {
	const depth = 3

	return slices.DeleteFunc(slices.Clone(r.guessValues(doc).Gaps), func(gap document.Gap) bool {
		return gap.Kind != document.UnknownValue || len(gap.Path) > depth || isBelow(gap.Path, "values", "template", "templatePatch", "annotations", "labels")
	})
}
