package argo

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// chart returns the node for a chart of the repository.
func (s source) chart() *deploy.Node {
	options := s.from.At("helm")
	if !helm.IsChart(s.Input.Tree, s.place.Dir) {
		return gitops.Failed(deploy.Release, document.FailedArgoBuild, options, "%q has no Chart.yaml", s.from.At("path").Text())
	}

	node := &deploy.Node{Kind: deploy.Release, Root: s.place.Dir}

	for _, file := range options.At("valueFiles").Items() {
		realPath, _ := s.valueFile(file)
		node.Inputs = append(node.Inputs, realPath)
	}

	node.Render = func(ctx context.Context, target *cluster.Target) deploy.Output {
		layers, failed := s.values()
		if failed != nil {
			return failed.Render(ctx, target)
		}

		release := helm.Release{
			Name:       cmp.Or(options.At("releaseName").Known(), s.At("metadata", "name").Known()),
			Namespace:  cmp.Or(options.At("namespace").Known(), s.At("spec", "destination", "namespace").Known()),
			SkipSchema: options.At("skipSchemaValidation").IsTrue(), SkipCRDs: options.At("skipCrds").IsTrue(),
			Values: layers, TemplateOnly: true, FetchesDependencies: true,
		}

		for _, version := range options.At("apiVersions").Items() {
			release.APIVersions = append(release.APIVersions, version.Text())
		}

		return s.Charts.Render(ctx, target, helm.Deployment{
			Chart: s.Input.Name(s.place.Dir), Scope: s.Scope(), At: s.from.At("path").Place(), Release: release, PostRender: s.apply,
		})
	}

	return node
}

// values returns what Argo CD gives Helm: valueFiles, then valuesObject or else values, then the parameters.
// If Argo CD would stop, it returns that failure.
func (s source) values() (layers []helm.Layer, failed *deploy.Node) {
	options := s.from.At("helm")

	for _, file := range options.At("valueFiles").Items() {
		switch realPath, isMissing := s.valueFile(file); {
		case realPath != "":
			layers = append(layers, helm.File(s.Input.Name(realPath), file.Place()))
		case !isMissing:
			layers = append(layers, s.unknown("", file))
		case !options.At("ignoreMissingValueFiles").IsTrue():
			return nil, gitops.Failed(deploy.Release, document.FailedArgoBuild, file, "the file of values %q is not in the repository", file.Text())
		}
	}

	inline := options.At("valuesObject")
	if !inline.Exists() {
		inline = options.At("values")
	}

	return slices.Concat(layers, gitops.InlineValues(inline), s.parameters()), nil
}

func (s source) unknown(key string, at gitops.Field) helm.Layer {
	return helm.Unknown(key, s.Gap(finding.UnknownValues, at, "these values are not in the input, so what depends on them is not checked"))
}

// valueFile returns the real path of a file that the source names, or "" if it is missing or cannot be known.
func (s source) valueFile(file gitops.Field) (realPath string, isMissing bool) {
	ref, below, _ := strings.Cut(file.Text(), "/")

	for _, lender := range sourcesOf(s.Declaration) {
		if name := lender.At("ref").Text(); name == "" || ref != "$"+name {
			continue
		}

		name, isKnown := s.expand(below)
		if !isKnown || strings.ContainsAny(name, "*?[{") {
			return "", false
		}

		found := s.find(lender, name)
		isSameSource := gitops.Canonical(lender.At("repoURL").Text()) == gitops.Canonical(s.from.At("repoURL").Text()) &&
			lender.At("targetRevision").Text() == s.from.At("targetRevision").Text()

		return found.Dir, found.IsMissing || isSameSource
	}

	name, isKnown := s.expand(file.Text())
	if !isKnown || s.place.Dir == "" || !file.IsText() || strings.Contains(name, "://") || strings.ContainsAny(name, "*?[{") {
		return "", false
	}

	return s.Resolve(s.place.Root, s.place.Dir, name), true
}

// parameters returns the layers in Helm's order, in which every --set-string comes after every --set.
func (s source) parameters() []helm.Layer {
	var sets, texts []helm.Layer

	for _, parameter := range s.from.At("helm", "parameters").Items() {
		name, value := parameter.At("name").Text(), parameter.At("value")
		text, isKnown := s.expand(value.Text())
		assignment := func(kind helm.LayerKind) helm.Layer {
			layer := helm.Assign(kind, name+"="+escapeCommas(text), value.Place())
			layer.Field = parameter.Path

			return layer
		}

		switch {
		case !isKnown || value.IsUnknown() || value.Exists() && !value.IsText():
			texts = append(texts, s.unknown(name, value))
		case parameter.At("forceString").IsTrue():
			texts = append(texts, assignment(helm.SetString))
		default:
			sets = append(sets, assignment(helm.Set))
		}
	}

	for _, parameter := range s.from.At("helm", "fileParameters").Items() {
		name, file := parameter.At("name").Text(), parameter.At("path")
		if realPath, _ := s.valueFile(file); realPath != "" {
			texts = append(texts, helm.Assign(helm.SetFile, name+"="+escapeCommas(filepath.ToSlash(s.Input.Name(realPath))), file.Place()))
		} else {
			texts = append(texts, s.unknown(name, file))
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
