// Package argo turns an Application or an ApplicationSet into the nodes that Argo CD would deploy from this repository.
package argo

import (
	"cmp"
	"context"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/remote"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// source is one of an Application's.
type source struct {
	gitops.Declaration
	from  gitops.Field
	place gitops.Place
	// lent holds, by ref, the real paths of the fetched sources that it takes files from.
	lent map[string]string
}

// Application follows Argo CD's repository server for each source.
func Application(ctx context.Context, app gitops.Declaration) (nodes []*deploy.Node) {
	for _, from := range sourcesOf(app) {
		if node := (source{Declaration: app, from: from}).plan(ctx); node != nil {
			nodes = append(nodes, node)
		}
	}

	lastWins(nodes)

	return slices.Concat(nodes, managedNamespace(app), trackingLabel(app))
}

// plan returns the node of a source, or nil.
func (s source) plan(ctx context.Context) *deploy.Node {
	path, chart := s.from.At("path"), s.from.At("chart")

	switch {
	case chart.Text() != "":
		return cmp.Or(s.badReleaseName(), s.remoteChart(ctx))
	case !s.from.At("repoURL").IsText(), s.from.At("ref").Exists() && path.Text() == "":
		// A source with only a ref lends its files to the others.
		return nil
	case path.Text() == "" && s.At("spec", "project").Exists() && !s.MayBePatched && len(s.from.Path) == len([]string{"spec", "source"}):
		return s.failed(s.from, "the source has neither a path nor a chart")
	case strings.HasPrefix(path.Text(), "/"):
		return s.failed(path, "the path %q starts with a slash", path.Text())
	}

	switch s.place = s.find(s.from, path.Text()); {
	case s.place.IsMissing && s.IsSurelyMissing(s.from.At("repoURL").Text()):
		return s.failed(path, "the path %q is not in the repository", path.Text())
	case s.place.IsMissing:
		return gitops.Failed(s.kind(), document.FailedArgoPath, path, "the path %q is not in the repository", path.Text())
	case s.place.Dir == "" && !strings.ContainsAny(path.Text(), "{$"):
		return s.remotePath(ctx)
	default:
		return s.directoryNode(ctx)
	}
}

// directoryNode returns the node of the directory that the source's path leads to, or nil.
func (s source) directoryNode(ctx context.Context) *deploy.Node {
	switch path := s.from.At("path"); {
	case s.place.IsMissing:
		return s.failed(path, "the path %q is not in %s", path.Text(), remote.Canonical(s.from.At("repoURL").Text()))
	case s.place.Dir == "":
		return s.LeftOut(s.kind(), finding.RemoteSource, path, "%q of %s depends on a variable or a submodule", path.Text(), remote.Canonical(s.from.At("repoURL").Text()))
	case s.IsFile(s.place.Dir):
		return s.failed(path, "the path %q is a file, and not a directory", path.Text())
	case s.Input.Ignores(s.Input.Name(s.place.Dir)):
		return nil
	}

	var overrides []string

	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + s.Doc.Name() + ".yaml"} {
		if file := s.Resolve(s.place.Root, s.place.Dir, name); file != "" {
			for _, patch := range document.Peek(s.Input.Tree, s.Input.Name(file)) {
				s.from, overrides = merged(s.from, gitops.FieldOf(patch)), append(overrides, file)
			}
		}
	}

	node := s.node(ctx)
	node.Inputs = append(slices.Clip(node.Inputs), overrides...)

	return node
}

// merged applies an override file to a source. It cannot change where the source is, and a null removes nothing.
func merged(from, patch gitops.Field) gitops.Field {
	for key, value := range patch.Entries() {
		switch own := from.At(key); {
		case !value.Exists(), len(patch.Path) == 0 && slices.Contains([]string{"chart", "path", "repoURL", "targetRevision"}, key):
		case terms.Object(value.Term).Len() > 0 && own.Exists():
			from = gitops.FieldOf(merged(own, value).Doc).Below(from.Path)
		default:
			from = gitops.FieldOf(gitops.Assign(from.Doc, own.Path, value)).Below(from.Path)
		}
	}

	return from
}

func (s source) failed(at gitops.Field, format string, args ...any) *deploy.Node {
	return gitops.Failed(s.kind(), document.FailedArgoBuild, at, format, args...)
}

// sourcesOf returns an Application's. Argo CD ignores source where sources or a hydrator is given.
func sourcesOf(app gitops.Declaration) []gitops.Field {
	if dry := app.At("spec", "sourceHydrator", "drySource"); dry.Exists() {
		return []gitops.Field{dry}
	}

	if several := app.At("spec", "sources").Items(); len(several) > 0 {
		return several
	}

	if only := app.At("spec", "source"); only.Exists() {
		return []gitops.Field{only}
	}

	return nil
}

// find returns the place of a path in one of the Application's sources.
func (s source) find(from gitops.Field, path string) gitops.Place {
	url, revision := from.At("repoURL").Text(), from.At("targetRevision").Text()
	if url == "" || strings.HasPrefix(url, "oci://") || from.At("chart").Text() != "" || strings.ContainsAny(path, "{$") || pinned.MatchString(revision) {
		return gitops.Place{}
	}

	return s.Find(s.Repository(), s.Repository().Match(url).On(revision), "/"+path)
}

// pinned matches a release's tag, a range of them, or a commit, which the working tree need not resemble.
var pinned = regexp.MustCompile(`^([0-9a-f]{7,40}$|[<>=~^ ]*v?\d+\.[\dx*])`)

// kind says how a source is counted if its files cannot tell.
func (s source) kind() deploy.Kind {
	if s.from.At("helm").Exists() {
		return deploy.Release
	}

	return deploy.Build
}

// node picks the tool by the options that are given, and else by the directory's files.
func (s source) node(ctx context.Context) *deploy.Node {
	tools := slices.DeleteFunc([]string{"kustomize", "helm", "directory", "plugin"}, func(tool string) bool {
		return !s.from.At(tool).Exists() || tool != "plugin" && isEmpty(s.from.At(tool))
	})

	switch tool := strings.Join(tools, " and "); {
	case len(tools) > 1:
		return s.failed(s.from.At(tools[1]), "the source has options for %s, but takes those of one tool", tool)
	case tool == "plugin":
		node := s.LeftOut(deploy.Build, finding.Unsupported, s.from.At("plugin"), "a plugin makes its objects, and is not run")
		node.PluginDir = s.place.Dir

		return node
	case tool == "kustomize", tool == "" && s.Builder.HasKustomization(s.place.Dir):
		return s.kustomization()
	case tool == "helm", tool == "" && helm.IsChart(s.Input.Tree, s.place.Dir):
		return cmp.Or(s.badReleaseName(), s.chart())
	default:
		return s.directory(ctx)
	}
}

// isEmpty reports whether options set nothing, so that Argo CD drops them.
func isEmpty(options gitops.Field) bool {
	for _, option := range options.Entries() {
		if !isEmpty(option) {
			return false
		}
	}

	return options.Text() == "" && !options.IsTrue() && options.Items() == nil
}

// expand replaces the variables of Argo CD's build environment. It returns false if the text needs a revision.
func (s source) expand(text string) (expanded string, isKnown bool) {
	isKnown = true
	expanded = os.Expand(text, func(name string) string {
		isKnown = isKnown && !strings.HasPrefix(name, "ARGOCD_APP_REVISION") && !strings.HasPrefix(name, "KUBE_")

		return map[string]string{
			"$":                                 "$",
			"ARGOCD_APP_NAME":                   s.Doc.Name(),
			"ARGOCD_APP_NAMESPACE":              s.Doc.Text("spec", "destination", "namespace"),
			"ARGOCD_APP_PROJECT_NAME":           s.Doc.Text("spec", "project"),
			"ARGOCD_APP_SOURCE_PATH":            s.from.At("path").Text(),
			"ARGOCD_APP_SOURCE_REPO_URL":        s.from.At("repoURL").Text(),
			"ARGOCD_APP_SOURCE_TARGET_REVISION": s.from.At("targetRevision").Text(),
		}[name]
	})

	return expanded, isKnown
}
