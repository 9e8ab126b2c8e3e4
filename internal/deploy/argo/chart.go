package argo

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/remote"
)

// chart returns the node for a chart of the repository.
func (s source) chart() *deploy.Node {
	options := s.from.At("helm")
	if !helm.IsChart(s.Input.Tree, s.place.Dir) {
		return gitops.Failed(deploy.Release, document.FailedArgoBuild, options, "%q has no Chart.yaml", s.named().Text())
	}

	node := &deploy.Node{Kind: deploy.Release, Root: s.place.Dir, Inputs: s.allValueFiles()}
	node.Render = func(ctx context.Context, target *cluster.Target) deploy.Output {
		layers, failed := s.values()
		if failed != nil {
			return failed.Render(ctx, target)
		}

		release := helm.Release{
			Name:       s.releaseName().Known(),
			Namespace:  cmp.Or(options.At("namespace").Known(), s.At("spec", "destination", "namespace").Known()),
			SkipSchema: options.At("skipSchemaValidation").IsTrue(), SkipCRDs: options.At("skipCrds").IsTrue(),
			Values: layers, TemplateOnly: true, FetchesDependencies: true,
		}
		release.KubeVersion, release.APIVersions = capabilities(options)
		release.SeesCluster = release.APIVersions == nil

		return s.Charts.Render(ctx, target, helm.Deployment{
			Chart: s.Input.Name(s.place.Dir), Scope: s.Scope(), At: s.named().Place, Release: release, PrintsCRDs: true, PostRender: s.apply,
		})
	}

	return node
}

func (s source) allValueFiles() (all []string) {
	for _, file := range s.from.At("helm", "valueFiles").Items() {
		realPaths, _ := s.valueFiles(file)
		all = append(all, realPaths...)
	}

	return all
}

// named returns the field that names the source's chart or directory.
func (s source) named() gitops.Field {
	if chart := s.from.At("chart"); chart.Text() != "" {
		return chart
	}

	return s.from.At("path")
}

func (s source) releaseName() gitops.Field {
	if given := s.from.At("helm", "releaseName"); given.Text() != "" {
		return given
	}

	return s.At("metadata", "name")
}

// badReleaseName returns a failure if Helm refuses the name, and else nil.
func (s source) badReleaseName() *deploy.Node {
	const maxLength = 53

	if name := s.releaseName(); len(name.Known()) > maxLength && !s.MayBePatched {
		return gitops.Failed(deploy.Release, document.FailedArgoBuild, name, "the release's name has %d characters, and Helm's limit is %d", len(name.Text()), maxLength)
	}

	return nil
}

// values returns what Argo CD gives Helm: valueFiles, then valuesObject or else values, then the parameters.
// If Argo CD would stop, it returns that failure.
func (s source) values() (layers []helm.Layer, failed *deploy.Node) {
	options := s.from.At("helm")

	misses := s.fetchLenders()
	unknown := func(key string, file gitops.Field) helm.Layer {
		if miss := misses[s.lender(file).At("ref").Text()]; miss != nil {
			return helm.Unknown(key, miss.Unchecked)
		}

		return s.unknown(key, file)
	}

	for _, other := range sourcesOf(s.Declaration) {
		if miss := misses[other.At("ref").Text()]; miss != nil && miss.IsAbsent {
			return nil, s.failed(other.At("targetRevision"), "%s", miss.Message)
		}
	}

	// A file counts once, and where it is named rather than where a pattern matches it.
	named, taken := map[string]bool{}, map[string]bool{}

	for _, file := range options.At("valueFiles").Items() {
		if realPaths, _ := s.valueFiles(file); !isPattern(file.Text()) && realPaths != nil {
			named[realPaths[0]] = true
		}
	}

	for _, file := range options.At("valueFiles").Items() {
		realPaths, isKnown := s.valueFiles(file)

		switch ref, _, _ := strings.Cut(file.Text(), "/"); {
		case refName.MatchString(ref) && len(sourcesOf(s.Declaration)) > 1 && !s.lender(file).Exists():
			return nil, s.failed(file, "no source has the ref %q", ref[1:])
		case !isKnown:
			layers = append(layers, unknown("", file))
		case realPaths == nil && !options.At("ignoreMissingValueFiles").IsTrue():
			return nil, s.failed(file, "the file of values %q is not in the repository", file.Text())
		}

		for _, realPath := range realPaths {
			if !taken[realPath] && named[realPath] != isPattern(file.Text()) {
				layers, taken[realPath] = append(layers, helm.File(s.Input.Name(realPath), finding.Location{}).NamedAt(file.Doc, file.Path)), true
			}
		}
	}

	inline := options.At("valuesObject")
	if !inline.Exists() {
		inline = options.At("values")
	}

	layers = slices.Concat(layers, gitops.InlineValues(inline), s.parameters())

	for _, parameter := range options.At("fileParameters").Items() {
		name, file := parameter.At("name").Text(), parameter.At("path")

		switch realPaths, isKnown := s.valueFiles(file); {
		case !isKnown:
			layers = append(layers, unknown(name, file))
		case realPaths == nil:
			return nil, s.failed(file, "the file %q is not in the repository", file.Text())
		default:
			layers = append(layers, helm.Assign(helm.SetFile, name+"="+escapeCommas(filepath.ToSlash(s.Input.Name(realPaths[0]))), finding.Location{}).NamedAt(file.Doc, file.Path))
		}
	}

	return layers, nil
}

// refName matches the start of a path in another source. Argo CD's own variables are in capitals.
var refName = regexp.MustCompile(`^\$[a-z][\w-]*$`)

func isPattern(name string) bool { return strings.ContainsAny(name, "*?[") }

func (s source) unknown(key string, at gitops.Field) helm.Layer {
	return helm.Unknown(key, s.Gap(finding.UnknownValues, at, "these values are not in the input, so what depends on them is not checked"))
}

// lender returns the source whose ref a file's path starts with. It does not exist if there is none.
func (s source) lender(file gitops.Field) gitops.Field {
	for _, other := range sourcesOf(s.Declaration) {
		if name := other.At("ref").Text(); name != "" && strings.HasPrefix(file.Text(), "$"+name+"/") {
			return other
		}
	}

	return gitops.Field{}
}

// valueFiles returns the real paths of the files that a name or a pattern leads to, and false if only Argo CD can know.
func (s source) valueFiles(file gitops.Field) (realPaths []string, isKnown bool) {
	name, place := file.Text(), s.place

	if lender := s.lender(file); lender.Exists() {
		name = name[len("$"+lender.At("ref").Text()):]
		isSameSource := remote.Canonical(lender.At("repoURL").Text()) == remote.Canonical(s.from.At("repoURL").Text()) &&
			lender.At("targetRevision").Text() == s.from.At("targetRevision").Text()

		// What exists of the path shows whether the lender is this repository.
		if fixed, _ := doublestar.SplitPattern(name); !isSameSource || place.Dir == "" {
			if !isPattern(name) {
				fixed, _ = s.expand(name)
			}

			if place = s.findLent(lender, fixed); place.IsMissing {
				return nil, true
			}
		}
	}

	name, isKnown = s.expand(name)
	if !isKnown || place.Dir == "" || !file.IsText() || file.IsUnknown() || strings.Contains(name, "://") || strings.Contains(name, "{") {
		return nil, false
	}

	names := []string{name}

	if isPattern(name) {
		below, _ := filepath.Rel(place.Root, place.Dir)
		if strings.HasPrefix(name, "/") {
			below = "."
		}

		names, _ = doublestar.Glob(files.Tree{Dir: place.Root, Boundaries: s.Input.Tree.Boundaries, Mounts: s.Input.Tree.Mounts}, path.Join(filepath.ToSlash(below), name), doublestar.WithFilesOnly(), doublestar.WithNoFollow())
		place.Dir = place.Root
	}

	for _, name := range names {
		if realPath := s.Resolve(place.Root, place.Dir, name); realPath != "" {
			realPaths = append(realPaths, realPath)
		}
	}

	return realPaths, true
}

// parameters returns the layers in Helm's order, in which every --set-string comes after every --set.
func (s source) parameters() []helm.Layer {
	var sets, texts []helm.Layer

	for _, parameter := range s.from.At("helm", "parameters").Items() {
		name, value := parameter.At("name").Text(), parameter.At("value")
		text, isKnown := s.expand(value.Text())
		assignment := func(kind helm.LayerKind) helm.Layer {
			layer := helm.Assign(kind, name+"="+escapeCommas(text), finding.Location{}).NamedAt(value.Doc, value.Path)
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

	return append(sets, texts...)
}

// escapeCommas keeps a value in one piece, unless it is a list in braces.
func escapeCommas(value string) string {
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}

	return strings.NewReplacer(`\,`, `\,`, ",", `\,`).Replace(value)
}
