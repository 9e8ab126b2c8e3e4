package gitops

import (
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gobwas/glob"
	"github.com/open-policy-agent/opa/v1/ast"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// skipMarker makes Argo CD pass over a file of a directory.
const skipMarker = "+argocd:skip-file-rendering"

// sourcesOf returns an Application's. Argo CD ignores source where sources is given.
func sourcesOf(app declaration) []field {
	if several := app.at("spec", "sources").items(); len(several) > 0 {
		return several
	}

	if only := app.at("spec", "source"); only.exists() {
		return []field{only}
	}

	return nil
}

// argoPlace finds a path in one of an Application's sources.
func (r *run) argoPlace(app declaration, from field, path string) place {
	url := from.at("repoURL").text()
	if url == "" || strings.HasPrefix(url, "oci://") || from.at("chart").text() != "" || strings.ContainsAny(path, "{$") ||
		pinned.MatchString(from.at("targetRevision").text()) {
		return place{}
	}

	repo := r.repositoryOf(app.anchor)

	return r.find(repo, repo.kinship(url).on(from.at("targetRevision").text()), "/"+path)
}

// tool is what Argo CD makes a source's objects with.
type tool int

const (
	byDirectory tool = iota
	byKustomize
	byHelm
	byPlugin
)

// toolOf goes by the options that are given, and else by the directory's files.
func (r *run) toolOf(from field, dir string) tool {
	switch {
	case from.at("plugin").exists():
		return byPlugin
	case from.at("helm").exists():
		return byHelm
	case from.at("kustomize").exists():
		return byKustomize
	case from.at("directory").exists():
		return byDirectory
	case r.Builder.HasKustomization(dir):
		return byKustomize
	case r.isFile(filepath.Join(dir, chartFile)):
		return byHelm
	default:
		return byDirectory
	}
}

// argoFiles returns the manifests that a source deploys.
func (r *run) argoFiles(from field, place place) []string {
	switch r.toolOf(from, place.dir) {
	case byKustomize:
		return r.Builder.Files(place.dir)
	case byDirectory:
		return r.directoryFiles(from.at("directory"), place)
	default:
		return nil
	}
}

// planApplication follows Argo CD's repository server for each source.
func (r *run) planApplication(app declaration) []*deployment {
	var deployments []*deployment

	for _, from := range sourcesOf(app) {
		path := from.at("path")
		if from.at("chart").text() != "" {
			r.leaveOut(remoteChart, from.at("chart"), "the chart %q is not fetched", from.at("chart").text())

			continue
		}

		// A source with only a ref lends its files to the others.
		if !from.at("repoURL").isText() || from.at("ref").exists() && path.text() == "" {
			continue
		}

		switch place := r.argoPlace(app, from, path.text()); {
		case place.isMissing:
			r.fail(argoPath, path, "the path %q is not in the repository", path.text())
		case place.dir == "":
			r.leaveOut(remoteSource, path, "%q of %s is not known to be in this repository, at this revision", path.text(), canonical(from.at("repoURL").text()))
		case r.isFile(place.dir):
			r.fail(argoBuild, path, "the path %q is a file, and not a directory", path.text())
		case !r.input.Ignores(r.Builder.Name(place.dir)):
			deployments = append(deployments, r.planSource(app, from, place)...)
		}
	}

	return deployments
}

func (r *run) planSource(app declaration, from field, place place) []*deployment {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + app.doc.Text("metadata", "name") + ".yaml"} {
		if r.isFile(filepath.Join(place.dir, name)) {
			r.leaveOut(unsupported, from.at("path"), "%s overrides its parameters, and is not applied", name)
		}
	}

	one := &deployment{parent: app, files: r.argoFiles(from, place), finish: func(built deploy.Batch) deploy.Batch {
		built.Documents = inCluster(withSyncOptions(built.Documents, app), argoCluster(app), app.at("spec", "destination", "namespace"))

		return built
	}}

	switch r.toolOf(from, place.dir) {
	case byPlugin:
		r.leaveOut(unsupported, from.at("plugin"), "a plugin makes its objects, and is not run")

		return nil
	case byHelm:
		r.planChart(app, from, place)

		return nil
	case byKustomize:
		if !r.Builder.HasKustomization(place.dir) {
			r.fail(argoBuild, from.at("kustomize"), "%q has no kustomization", from.at("path").text())

			return nil
		}

		request := r.argoRequest(app, from, place)
		r.Builder.Declare(request)

		one.build = func() deploy.Batch { return r.Builder.Build(r.ctx, request).Batch() }
	case byDirectory:
		batch := r.readDirectory(app, from, one.files)
		one.build = func() deploy.Batch { return batch }
	}

	return []*deployment{one}
}

// directoryFiles returns those that Argo CD reads from a plain directory.
func (r *run) directoryFiles(options field, place place) []string {
	// A pattern that does not compile matches nothing, as in Argo CD.
	matches := func(pattern, name string) bool {
		compiled, err := glob.Compile(pattern)

		return err == nil && compiled.Match(name)
	}
	include, exclude := options.at("include").text(), options.at("exclude").text()

	var found []string

	r.input.Tree.Walk(r.ctx, place.dir, func(path string, entry fs.DirEntry) bool {
		below, _ := filepath.Rel(place.dir, path)
		below = filepath.ToSlash(below)

		isManifest := slices.Contains([]string{".yaml", ".yml", ".json", ".jsonnet"}, filepath.Ext(path))
		if !entry.IsDir() && isManifest && (include == "" || matches(include, below)) && (exclude == "" || !matches(exclude, below)) {
			if realPath := r.resolve(place.root, place.dir, below); realPath != "" {
				found = append(found, realPath)
			}
		}

		return options.at("recurse").isTrue()
	})

	return found
}

// looksLikeManifest reports whether Argo CD fails on a file that it cannot read as objects. It passes over any other.
func looksLikeManifest(data []byte) bool {
	return bytes.Contains(data, []byte("apiVersion:")) && bytes.Contains(data, []byte("kind:")) && bytes.Contains(data, []byte("metadata:"))
}

// readDirectory takes the files that Argo CD applies or fails on. The plain source reports on the others.
func (r *run) readDirectory(app declaration, from field, realPaths []string) deploy.Batch {
	var batch deploy.Batch

	isAsked := r.isAsked(app.doc)

	for _, realPath := range realPaths {
		name := r.Builder.Name(realPath)
		if filepath.Ext(realPath) == ".jsonnet" {
			r.leaveOut(unsupported, from.at("path"), "%s is Jsonnet, and is not evaluated", name)

			continue
		}

		data, err := files.ReadRegular(r.input.Tree, realPath)
		if err != nil || r.input.Ignores(name) || bytes.Contains(data, []byte(skipMarker)) || r.input.IsChartTemplate(realPath) {
			continue
		}

		docs := r.read(name, data, shared{scope: app.scope(), isIncidental: !isAsked && !r.Builder.IsAsked(realPath)})
		isBroken := slices.ContainsFunc(docs, func(doc document.Document) bool { return !isObject(doc) })

		if len(docs) == 0 || isBroken && !looksLikeManifest(data) || slices.ContainsFunc(docs, isKustomizeConfig) {
			continue
		}

		for i, doc := range docs {
			if doc.Class == document.Other && doc.Value != ast.NullValue && !doc.YAML.IsEmptyList {
				docs[i].Class, docs[i].Notes.Stray = document.Untyped, true
			}
		}

		batch.Documents = append(batch.Documents, docs...)

		if !r.taken[realPath] && (isAsked || r.Builder.IsAsked(realPath)) {
			r.taken[realPath], batch.Files = true, append(batch.Files, name)
		}
	}

	return batch
}

// argoCluster names the cluster that an Application deploys to.
func argoCluster(app declaration) string {
	name := cmp.Or(app.at("spec", "destination", "name").text(), app.at("spec", "destination", "server").text())
	if name == "https://kubernetes.default.svc" {
		name = "in-cluster"
	}

	return app.cluster.name + " " + name
}

// withSyncOptions notes how an Application applies each of its objects.
func withSyncOptions(docs []document.Document, app declaration) []document.Document {
	has := func(name string) bool {
		return slices.ContainsFunc(app.at("spec", "syncPolicy", "syncOptions").items(), func(option field) bool { return option.text() == name+"=true" })
	}
	isForced, isServerSide := has("Force"), has("ServerSideApply") || has("Replace")

	docs = slices.Clone(docs)
	for i := range docs {
		docs[i].Notes.GitOps.Forced, docs[i].Notes.GitOps.ServerSide = isForced, isServerSide
	}

	return docs
}

// inCluster returns the documents as they are applied to a cluster, with a default namespace.
func inCluster(docs []document.Document, cluster string, namespace field) []document.Document {
	docs = slices.Clone(docs)

	for i, doc := range docs {
		// A custom resource's scope is not known here. The API server drops the namespace of one that has none.
		isGlobal := openapi.IsCertainlyClusterScoped(kyaml.TypeMeta{APIVersion: doc.Text("apiVersion"), Kind: doc.Text("kind")})
		own := fieldOf(doc).at("metadata", "namespace")

		if isObject(doc) && !isGlobal && namespace.text() != "" && doc.Text("metadata", "name") != "" && (!own.exists() || own.isText() && own.text() == "") {
			doc = assign(doc, fieldpath.New("metadata", "namespace"), namespace)
		}

		doc.Cluster = cluster
		docs[i] = doc
	}

	return docs
}

// rendered returns a chart's output as it is applied. It runs after Claim, when no further build can start.
func (r *run) rendered(docs []document.Document, cluster string, namespace field) deploy.Batch {
	batch := deploy.Batch{Documents: inCluster(docs, cluster, namespace)}

	for _, doc := range docs {
		if isDeclaration(doc) {
			batch.Unchecked = append(batch.Unchecked, finding.Unchecked{
				Reason: unsupported, At: finding.Location{File: doc.File}, Message: doc.Title() + ": a chart declares it, so what it deploys is not built",
			})
		}
	}

	return batch
}

// withEnvironment replaces the variables of Argo CD's build environment. It returns false if the text needs a revision.
func withEnvironment(app declaration, from field, text string) (expanded string, isKnown bool) {
	isKnown = true

	expanded = os.Expand(text, func(name string) string {
		isKnown = isKnown && !strings.HasPrefix(name, "ARGOCD_APP_REVISION") && !strings.HasPrefix(name, "KUBE_")

		return map[string]string{
			"$":                                 "$",
			"ARGOCD_APP_NAME":                   app.doc.Text("metadata", "name"),
			"ARGOCD_APP_NAMESPACE":              app.doc.Text("spec", "destination", "namespace"),
			"ARGOCD_APP_PROJECT_NAME":           app.doc.Text("spec", "project"),
			"ARGOCD_APP_SOURCE_PATH":            from.at("path").text(),
			"ARGOCD_APP_SOURCE_REPO_URL":        from.at("repoURL").text(),
			"ARGOCD_APP_SOURCE_TARGET_REVISION": from.at("targetRevision").text(),
		}[name]
	})

	return expanded, isKnown
}
