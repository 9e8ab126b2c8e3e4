package flux

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/remote"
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
		return doc.Kind() != ref.Kind || cmp.Or(doc.Namespace(), ref.Namespace) != cmp.Or(ref.Namespace, doc.Namespace()) || doc.Text("spec", "url")+doc.Text("spec", "chart") == ""
	})

	// Each cluster has its own copy, and the nearest is this one's.
	for _, dir := range files.Above(d.Anchor) {
		nearest := slices.DeleteFunc(slices.Clone(named), func(doc document.Document) bool {
			realPath, _ := d.Input.Tree.Resolve(doc.File)

			return !files.IsWithin(dir, realPath)
		})

		// Of charts that differ, any may be the wrong one.
		if len(nearest) > 0 {
			first := gitops.FieldOf(nearest[0])

			return first, ref.Kind == "GitRepository" || !slices.ContainsFunc(nearest, func(doc document.Document) bool {
				return doc.Text("spec", "url") != first.At("spec", "url").Text() || !gitops.FieldOf(doc).At("spec", "ref").Term.Equal(first.At("spec", "ref").Term)
			})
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

// remote returns what source-controller downloads for a reference. For a HelmRepository, that is the chart of this spec.
func (d declaration) remote(ref, chart gitops.Field) (source remote.Source, why string) {
	from, isGiven := d.source(ref)
	kind, spec := ref.At("kind").Text(), from.At("spec")
	url, revision := spec.At("url").Text(), spec.At("ref")

	switch {
	case !slices.Contains([]string{"HelmRepository", "OCIRepository", "GitRepository"}, kind):
		return source, fmt.Sprintf("the content of %s %s cannot be fetched", kind, ref.At("name").Text())
	case !isGiven:
		return source, fmt.Sprintf("%s %s is not in the input", kind, ref.At("name").Text())
	case spec.At("include").Exists():
		return source, fmt.Sprintf("%s %s includes other repositories", kind, ref.At("name").Text())
	case spec.At("url").IsUnknown() || !isKnownText(revision, "branch", "tag", "semver", "name", "commit", "digest") || !isKnownText(chart, "chart", "version"):
		return source, fmt.Sprintf("the URL or the version of %s %s is not known", kind, ref.At("name").Text())
	case kind == "HelmRepository":
		source = remote.Chart(url, chart.At("chart").Text(), chart.At("version").Text())
	case kind == "OCIRepository":
		source = remote.Source{
			Kind: remote.OCI, URL: url, Digest: revision.At("digest").Text(), Range: revision.At("semver").Text(), Ref: revision.At("tag").Text(),
			Filter: revision.At("semverFilter").Text(), MediaType: spec.At("layerSelector", "mediaType").Text(),
		}
	default:
		source = gitSource(url, revision)
	}

	if rest, isOCI := strings.CutPrefix(source.URL, "oci://"); isOCI && spec.At("insecure").IsTrue() {
		source.URL = "http://" + rest
	}

	return source, ""
}

// isKnownText is false also for a version that YAML has made a number. The rules report that one, and it must not mean the latest.
func isKnownText(holder gitops.Field, keys ...string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool {
		return holder.At(key).IsUnknown() || holder.At(key).Exists() && !holder.At(key).IsText()
	})
}

// gitSource takes, in Flux's order, a commit, a ref's name, a range, a tag or a branch.
func gitSource(url string, revision gitops.Field) remote.Source {
	source := remote.Source{Kind: remote.Git, URL: url, Ref: cmp.Or(revision.At("commit").Text(), revision.At("name").Text())}

	switch tag := revision.At("tag").Text(); {
	case source.Ref != "":
	case revision.At("semver").Text() != "":
		source.Range = revision.At("semver").Text()
	case tag != "":
		source.Ref = "refs/tags/" + tag
	default:
		source.Ref = "refs/heads/" + cmp.Or(revision.At("branch").Text(), "master")
	}

	return source
}
