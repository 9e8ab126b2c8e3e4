package kustomize

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// skip says what a build leaves out, and why.
type skip struct {
	reason finding.Reason
	what   string
	// isDependent says that the step itself can run, and fails for lack of another.
	isDependent bool
	// isRemote says that a source has no copy. Each build asks the fetcher why, and whether --fetch would help.
	isRemote, isFetchable bool
}

func inflated(chart string) *skip {
	return &skip{reason: finding.RemoteChart, what: "the chart " + chart + " is not rendered, since kustomize runs helm for it"}
}

func outside(name string) *skip {
	return &skip{reason: finding.Outside, what: name + " lies outside the repository, and is not read"}
}

// inspect finds what a step reads, and whether it can be built.
func (s *step) inspect(input *deploy.Input) {
	value := s.term()

	switch text := terms.Text(value); {
	case s.is("helmCharts"):
		s.inspectChart(input)
	case s.is("helmChartInflationGenerator"):
		s.skip = inflated(terms.Text(value, "chartName"))
	case s.is("patchesStrategicMerge", "generators", "transformers", "validators") && isInline(text):
		s.inline = text
	case s.isResource(), s.isPlugin(), s.is("components", "crds", "configurations", "patchesStrategicMerge"):
		s.reads(input, text)
	default:
		s.inline = terms.Text(value, "patch")
		for _, name := range namedFiles(value) {
			s.reads(input, name)
		}
	}

	if s.isPlugin() {
		s.inspectPlugins(input, document.Read("", []byte(s.inline)))

		for _, file := range pluginFiles(input, s.files, s.dir, map[string]bool{s.owner.dir: true}) {
			s.inspectPlugins(input, document.Peek(input.Tree, file))
		}
	}
}

func isInline(text string) bool { return strings.Contains(text, "\n") || strings.HasPrefix(text, "{") }

// namedFiles lists the files in an entry of a kustomization, or in the configuration of a built-in plugin.
func namedFiles(config *ast.Term) []string {
	names := []string{terms.Text(config, "path"), terms.Text(config, "env"), terms.Text(config, "targetFilePath")}

	for _, item := range slices.Concat(terms.Items(config, "envs"), terms.Items(config, "paths"), terms.Items(config, "replacements")) {
		names = append(names, terms.Text(item)+terms.Text(item, "path"))
	}

	for _, item := range terms.Items(config, "files") {
		key, name, hasKey := strings.Cut(terms.Text(item), "=")
		if !hasKey {
			name = key
		}

		names = append(names, name)
	}

	return slices.DeleteFunc(names, func(name string) bool { return name == "" || isInline(name) })
}

// reads records a file or a directory that the step names.
func (s *step) reads(input *deploy.Input, name string) {
	tree, path := input.Tree, s.owner.pathOf(name)

	realPath, err := tree.Resolve(path)
	if err == nil {
		s.named = append(s.named, path)
	}

	switch {
	// A file may be called system:metrics.yaml.
	case isURL.MatchString(name), mayBeClone.MatchString(name) && !files.IsRegular(tree, path):
		s.readsRemote(input, name)
	case errors.Is(err, files.ErrOutside):
		s.skip = outside(name)
	case errors.Is(err, fs.ErrNotExist):
		s.fault, s.missing = name+" does not exist", append(s.missing, path)
	case err != nil:
		s.fault = err.Error()
	default:
		s.takes(tree, name, realPath)
	}
}

func (s *step) takesDirectory() bool { return s.isResource() || s.isPlugin() || s.is("components") }

// takes records a file or a directory that exists.
func (s *step) takes(tree files.Tree, name, realPath string) {
	switch {
	case !files.IsDir(tree, realPath):
		s.files = append(s.files, realPath)
	case !s.takesDirectory():
		s.fault = name + " is a directory, and must be a file"
	case kustomizationIn(tree, realPath) == "":
		s.fault = "the directory " + name + " has no kustomization.yaml"
	default:
		s.dir = realPath
	}
}

// pluginFiles adds the resources of a kustomization that builds the configuration of plugins.
func pluginFiles(input *deploy.Input, found []string, dir string, seen map[string]bool) []string {
	if dir == "" || seen[dir] {
		return found
	}

	seen[dir] = true

	for _, doc := range document.Peek(input.Tree, kustomizationIn(input.Tree, dir)) {
		value := ast.NewTerm(doc.Value)

		for _, entry := range slices.Concat(terms.Items(value, "resources"), terms.Items(value, "bases")) {
			inner := step{owner: &kustomization{dir: dir}, field: "resources"}
			inner.reads(input, terms.Text(entry))
			found = pluginFiles(input, slices.Concat(found, inner.files), inner.dir, seen)
		}
	}

	return found
}

func (s *step) inspectPlugins(input *deploy.Input, configs []document.Document) {
	for _, config := range configs {
		switch kind := config.Kind(); {
		case config.Class != document.Object:
		case config.Text("apiVersion") != konfig.BuiltinPluginApiVersion:
			s.skip = &skip{reason: finding.Unsupported, what: config.Title() + " is a plugin, and is not run"}
		case kind == "HelmChartInflationGenerator":
			s.skip = inflated(config.Text("name"))
		default:
			for _, name := range namedFiles(ast.NewTerm(config.Value)) {
				s.reads(input, name)
			}
		}
	}
}
