package flux

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
)

// bootstrapSource is the name that "flux bootstrap" gives the repository that it is run on.
const bootstrapSource = "flux-system"

// source returns the object that a sourceRef or a chartRef names, if the input has it.
func (d declaration) source(entry gitops.Field) (gitops.Field, bool) {
	ref := refOf(entry)
	if found, isFound := d.Cluster.Find(ref); isFound {
		return found, true
	}

	named := slices.DeleteFunc(slices.Clone(d.Sources[ref.Name]), func(doc document.Document) bool {
		return doc.Kind() != ref.Kind || doc.Text("spec", "url")+doc.Text("spec", "chart") == ""
	})

	// Each cluster has its own copy, and the nearest is this one's.
	for _, dir := range files.Above(d.Anchor) {
		for _, doc := range named {
			if realPath, _ := d.Input.Tree.Resolve(doc.File); files.IsWithin(dir, realPath) {
				return gitops.FieldOf(doc), true
			}
		}
	}

	return gitops.Field{}, false
}

// find returns the place of a path in the source that a reference names.
func (d declaration) find(ref, path gitops.Field) gitops.Place {
	repo, isBootstrap := d.Repository(), ref.At("name").Text() == bootstrapSource
	from, isGiven := d.source(ref)
	match := gitops.Likely

	// A ref's name wins over its tag and its range, and a commit over all.
	revision := from.At("spec", "ref")
	name := revision.At("name").Text()

	switch {
	case path.IsPlaceholder() || path.Exists() && !path.IsText():
		match = gitops.NoMatch
	case ref.At("kind").Text() != "GitRepository":
		// These artifacts are usually made of this repository, or of a directory that holds the declaration.
		if kind := ref.At("kind").Text(); kind != "ExternalArtifact" && (!isBootstrap || kind == "HelmRepository") {
			match = gitops.NoMatch
		}

		repo = repo.WithDirectoriesOf(d.Anchor)
	case revision.At("commit").Exists(), strings.HasPrefix(name, "refs/tags/"), name == "" && (revision.At("tag").Exists() || revision.At("semver").Exists()):
		match = gitops.NoMatch
	case isGiven && (len(repo.Remotes) > 0 || !isBootstrap):
		match = repo.Match(from.At("spec", "url").Text())
	case isBootstrap:
		match = gitops.Exact
	}

	found := d.Find(repo, match.On(cmp.Or(name, revision.At("branch").Text())), rooted(path))
	// Another repository may be mounted at the path.
	found.IsMissing = found.IsMissing && !from.At("spec", "include").Exists()

	return found
}

// missing returns the kind of failure for a path that a source lacks.
func (d declaration) missing(ref gitops.Field) document.FailureKind {
	if from, _ := d.source(ref); d.IsSurelyMissing(from.At("spec", "url").Text()) {
		return document.FailedFluxBuild
	}

	return document.FailedFluxPath
}

// rooted returns a path as Flux joins it to a source: a leading ".." stays at the top.
func rooted(name gitops.Field) string { return path.Clean("/" + name.Text()) }
