// Package argo turns an Application or an ApplicationSet into the nodes that Argo CD would deploy from this repository.
package argo

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// source is one of an Application's.
type source struct {
	gitops.Declaration
	from  gitops.Field
	place gitops.Place
}

// Application follows Argo CD's repository server for each source.
func Application(ctx context.Context, app gitops.Declaration) (nodes []*deploy.Node) {
	for _, from := range sourcesOf(app) {
		s, path := source{Declaration: app, from: from}, from.At("path")

		if chart := from.At("chart"); chart.Text() != "" {
			nodes = append(nodes, app.RemoteRelease(chart, chart.Text(), from.At("targetRevision").Text(), s.values))

			continue
		}

		// A source with only a ref lends its files to the others.
		if !from.At("repoURL").IsText() || from.At("ref").Exists() && path.Text() == "" {
			continue
		}

		switch s.place = s.find(from, path.Text()); {
		case s.place.IsMissing:
			nodes = append(nodes, gitops.Failed(s.kind(), document.FailedArgoPath, path, "the path %q is not in the repository", path.Text()))
		case s.place.Dir == "":
			nodes = append(nodes, app.LeftOut(s.kind(), finding.RemoteSource, path,
				"%q of %s is not known to be in this repository, at this revision", path.Text(), gitops.Canonical(from.At("repoURL").Text())))
		case app.IsFile(s.place.Dir):
			nodes = append(nodes, gitops.Failed(s.kind(), document.FailedArgoBuild, path, "the path %q is a file, and not a directory", path.Text()))
		case !app.Input.Ignores(app.Input.Name(s.place.Dir)):
			nodes = append(append(nodes, s.overrides()...), s.node(ctx))
		}
	}

	return nodes
}

// sourcesOf returns an Application's. Argo CD ignores source where sources is given.
func sourcesOf(app gitops.Declaration) []gitops.Field {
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

func (s source) overrides() (nodes []*deploy.Node) {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + s.Doc.Name() + ".yaml"} {
		if s.IsFile(filepath.Join(s.place.Dir, name)) {
			nodes = append(nodes, s.LeftOut(deploy.Part, finding.Unsupported, s.from.At("path"), "%s overrides its parameters, and is not applied", name))
		}
	}

	return nodes
}

// node picks the tool by the options that are given, and else by the directory's files.
func (s source) node(ctx context.Context) *deploy.Node {
	has := func(options string) bool { return s.from.At(options).Exists() }

	switch {
	case has("plugin"):
		return s.LeftOut(deploy.Build, finding.Unsupported, s.from.At("plugin"), "a plugin makes its objects, and is not run")
	case has("helm"):
		return s.chart()
	case has("kustomize"), !has("directory") && s.Builder.HasKustomization(s.place.Dir):
		return s.kustomization()
	case !has("directory") && helm.IsChart(s.Input.Tree, s.place.Dir):
		return s.chart()
	default:
		return s.directory(ctx)
	}
}

// apply returns an object as the Application applies it.
func (s source) apply(doc document.Document) document.Document {
	own := words(doc, "argocd.argoproj.io/sync-options")
	has := func(option string) bool { return slices.Contains(own, option) || s.hasOption(option) }

	// Force=true is read only from the object.
	doc.Notes.Applied = document.Applied{Tool: document.ArgoCD, Method: document.ClientSide, Forced: slices.Contains(own, "Force=true")}

	if has("Replace=true") {
		doc.Notes.Applied.Method = document.Replace
	} else if has("ServerSideApply=true") && !slices.Contains(own, "ServerSideApply=false") {
		doc.Notes.Applied.Method = document.ServerSide
	}

	destination := s.At("spec", "destination")

	name := cmp.Or(destination.At("name").Text(), destination.At("server").Text())
	if name == "https://kubernetes.default.svc" {
		name = "in-cluster"
	}

	return gitops.Apply(doc, s.Cluster.Name+" "+name, destination.At("namespace"))
}

func (s source) hasOption(option string) bool {
	return slices.ContainsFunc(s.At("spec", "syncPolicy", "syncOptions").Items(), func(given gitops.Field) bool { return given.Text() == option })
}

// words returns the items of an annotation's list.
func words(doc document.Document, key string) []string {
	return strings.FieldsFunc(doc.Text("metadata", "annotations", key), func(r rune) bool { return r == ',' || r == ' ' })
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
