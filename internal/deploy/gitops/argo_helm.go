package gitops

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/document"
)

// planChart gives Helm what Argo CD does: valueFiles, then valuesObject or else values, then the parameters.
func (r *run) planChart(app declaration, from field, place place) {
	options := from.at("helm")

	if !r.isFile(filepath.Join(place.dir, chartFile)) {
		r.fail(argoBuild, options, "%q has no %s", from.at("path").text(), chartFile)

		return
	}

	release := helm.Release{
		Name:       cmp.Or(known(options.at("releaseName")), known(app.at("metadata", "name"))),
		Namespace:  cmp.Or(known(options.at("namespace")), known(app.at("spec", "destination", "namespace"))),
		SkipSchema: options.at("skipSchemaValidation").isTrue(), SkipCRDs: options.at("skipCrds").isTrue(), TemplateOnly: true,
		FetchesDependencies: true,
	}

	for _, version := range options.at("apiVersions").items() {
		release.APIVersions = append(release.APIVersions, version.text())
	}

	for _, file := range options.at("valueFiles").items() {
		switch realPath, isMissing := r.valueFile(app, from, place, file); {
		case realPath != "":
			release.Values = append(release.Values, helm.File(r.Builder.Name(realPath), r.near(file)))
		case !isMissing:
			release.Values = append(release.Values, helm.Unknown("", r.near(file)))
		case !options.at("ignoreMissingValueFiles").isTrue():
			r.fail(argoBuild, file, "the file of values %q is not in the repository", file.text())

			return
		}
	}

	inline := options.at("valuesObject")
	if !inline.exists() {
		inline = options.at("values")
	}

	release.Values = slices.Concat(release.Values, r.inlineValues(inline), r.parameters(app, from, place))

	r.Charts.Add(helm.Deployment{
		Chart: r.Builder.Name(place.dir), Scope: app.scope(), At: r.near(from.at("path")), Release: release,
		PostRender: func(_ context.Context, docs []document.Document) deploy.Batch {
			return r.rendered(withSyncOptions(docs, app), argoCluster(app), app.at("spec", "destination", "namespace"))
		},
	})
}

// valueFile returns the real path of a file that a source names, or "" if it is missing or cannot be known.
func (r *run) valueFile(app declaration, from field, place place, file field) (realPath string, isMissing bool) {
	ref, below, _ := strings.Cut(file.text(), "/")

	for _, lender := range sourcesOf(app) {
		if name := lender.at("ref").text(); name == "" || ref != "$"+name {
			continue
		}

		name, isKnown := withEnvironment(app, from, below)
		if !isKnown || strings.ContainsAny(name, "*?[{") {
			return "", false
		}

		found := r.argoPlace(app, lender, name)
		isSameSource := canonical(lender.at("repoURL").text()) == canonical(from.at("repoURL").text()) &&
			lender.at("targetRevision").text() == from.at("targetRevision").text()

		return found.dir, found.isMissing || isSameSource
	}

	name, isKnown := withEnvironment(app, from, file.text())
	if !isKnown || !file.isText() || strings.Contains(name, "://") || strings.ContainsAny(name, "*?[{") {
		return "", false
	}

	return r.resolve(place.root, place.dir, name), true
}

// parameters returns the layers in Helm's order, in which every --set-string comes after every --set.
func (r *run) parameters(app declaration, from field, place place) []helm.Layer {
	var sets, texts []helm.Layer

	for _, parameter := range from.at("helm", "parameters").items() {
		name, value := parameter.at("name").text(), parameter.at("value")
		text, isKnown := withEnvironment(app, from, value.text())

		assignment := func(kind helm.LayerKind) helm.Layer {
			layer := helm.Assign(kind, name+"="+escapeCommas(text), value.places()[0])
			layer.Field = parameter.path

			return layer
		}

		switch {
		case !isKnown || value.isUnknown() || value.exists() && !value.isText():
			texts = append(texts, helm.Unknown(name, r.near(value)))
		case parameter.at("forceString").isTrue():
			texts = append(texts, assignment(helm.SetString))
		default:
			sets = append(sets, assignment(helm.Set))
		}
	}

	for _, parameter := range from.at("helm", "fileParameters").items() {
		name, file := parameter.at("name").text(), parameter.at("path")

		if realPath, _ := r.valueFile(app, from, place, file); realPath != "" {
			texts = append(texts, helm.Assign(helm.SetFile, name+"="+escapeCommas(filepath.ToSlash(r.Builder.Name(realPath))), r.near(file)))
		} else {
			texts = append(texts, helm.Unknown(name, r.near(file)))
		}
	}

	return append(sets, texts...)
}

// escapeCommas keeps a value in one piece, unless it is a list in braces.
func escapeCommas(value string) string {
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}

	return strings.NewReplacer(`\,`, `\,`, ",", `\,`).Replace(value)
}
