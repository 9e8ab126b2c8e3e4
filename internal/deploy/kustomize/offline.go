package kustomize

import (
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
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

// The reasons for which a step is left out of a build.
var (
	remote     = finding.Reason{ID: "remote", Noun: "remote kustomize input"}
	plugin     = finding.Reason{ID: "plugin", Noun: "kustomize plugin"}
	inflated   = finding.Reason{ID: "helm-charts", Noun: "chart{s} in a kustomization"}
	outside    = deploy.Outside
	absent     = finding.Reason{ID: "absent", Noun: "absent kustomize input"}
	dependent  = finding.Reason{ID: "incomplete-build", Noun: "kustomize step{s} on unchecked input"}
	unbuilt    = finding.Reason{ID: "not-built", Noun: "unbuilt kustomization"}
	inFixtures = finding.Reason{ID: "test-file", Noun: "kustomization{s} among test data", Advice: "name a kustomization to have it built"}
	tooSlow    = finding.Reason{ID: "not-built", Noun: "large kustomization{s} beyond the limits", Advice: "raise --max-render-time"}
)

// skip says what a build leaves out, and why.
type skip struct {
	reason finding.Reason
	what   string
}

func (s skip) message() string {
	switch s.reason {
	case remote:
		return s.what + " is remote, and is not fetched"
	case plugin:
		return s.what + " is a plugin, and is not run"
	case inflated:
		return s.what + " is not rendered, since kustomize runs helm for it"
	case outside:
		return s.what + " lies outside the repository, and is not read"
	default:
		return s.what
	}
}

var (
	// isURL matches what kustomize downloads, and mayBeClone all that it may give to git.
	isURL      = regexp.MustCompile(`(?i)^https?:`)
	mayBeClone = regexp.MustCompile(`(?i)^([a-z][a-z0-9+.-]*:|[a-z][a-z0-9-]*@|github\.com[/:])`)
)

// inspect finds what a step reads, and whether it can be built offline.
func (s *step) inspect(tree files.Tree) {
	value := s.term()

	switch text := terms.Text(value); {
	case s.is("helmCharts", "helmChartInflationGenerator"):
		s.skip = &skip{reason: inflated, what: "the chart " + terms.Text(value, "name") + terms.Text(value, "chartName")}
	case s.is("patchesStrategicMerge", "generators", "transformers", "validators") && isInline(text):
		s.inline = text
	case s.isResource(), s.isPlugin(), s.is("components", "crds", "configurations", "patchesStrategicMerge"):
		s.reads(tree, text)
	default:
		s.inline = terms.Text(value, "patch")
		for _, name := range namedFiles(value) {
			s.reads(tree, name)
		}
	}

	if s.isPlugin() {
		s.inspectPlugins(tree, document.Read("", []byte(s.inline)))

		for _, file := range pluginFiles(tree, s.files, s.dir, map[string]bool{s.owner.dir: true}) {
			s.inspectPlugins(tree, document.Peek(tree, file))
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
func (s *step) reads(tree files.Tree, name string) {
	path := name
	if !filepath.IsAbs(name) {
		path = filepath.Join(s.owner.dir, name)
	}

	realPath, err := tree.Resolve(path)

	switch {
	// A file may be called system:metrics.yaml.
	case isURL.MatchString(name), mayBeClone.MatchString(name) && !files.IsRegular(tree, path):
		s.skip = &skip{reason: remote, what: name}
	case errors.Is(err, files.ErrOutside):
		s.skip = &skip{reason: outside, what: name}
	case err != nil && templateSyntax.MatchString(name):
		s.skip = &skip{reason: absent, what: name + " is a template for a name, which another tool must fill in"}
	case errors.Is(err, fs.ErrNotExist) && s.is("secretGenerator"):
		s.skip = &skip{reason: absent, what: name + " is not there, as is usual for a Secret's file"}
	case errors.Is(err, fs.ErrNotExist) && hasTemplate(tree, path):
		s.skip = &skip{reason: absent, what: name + " is not there, and must be made from the template beside it"}
	case errors.Is(err, fs.ErrNotExist) && tree.IsGitIgnored(path):
		s.skip = &skip{reason: absent, what: name + " is not there, and git ignores it, so another tool must write it"}
	case errors.Is(err, fs.ErrNotExist) && strings.HasSuffix(name, ".clusterserviceversion.yaml"):
		s.skip = &skip{reason: absent, what: name + " is not there, and is for the Operator SDK to generate"}
	case errors.Is(err, fs.ErrNotExist):
		s.fault = name + " does not exist"
	case err != nil:
		s.fault = err.Error()
	case !files.IsDir(tree, realPath):
		s.files = append(s.files, realPath)
	case !s.isResource() && !s.isPlugin() && !s.is("components"):
		s.fault = name + " is a directory, and must be a file"
	case kustomizationIn(tree, realPath) == "":
		s.fault = "the directory " + name + " has no kustomization.yaml"
	default:
		s.dir = realPath
	}
}

// hasTemplate reports whether a file such as a.yaml.tmpl stands where a.yaml is missing.
func hasTemplate(tree files.Tree, path string) bool {
	return slices.ContainsFunc([]string{".tmpl", ".tpl", ".template", ".j2", ".in", ".example", ".sample", ".dist"}, func(suffix string) bool {
		return files.IsRegular(tree, path+suffix)
	})
}

// pluginFiles adds the resources of a kustomization that builds the configuration of plugins.
func pluginFiles(tree files.Tree, found []string, dir string, seen map[string]bool) []string {
	if dir == "" || seen[dir] {
		return found
	}

	seen[dir] = true

	for _, doc := range document.Peek(tree, kustomizationIn(tree, dir)) {
		value := ast.NewTerm(doc.Value)

		for _, entry := range slices.Concat(terms.Items(value, "resources"), terms.Items(value, "bases")) {
			inner := step{owner: &layer{dir: dir}, field: "resources"}
			inner.reads(tree, terms.Text(entry))
			found = pluginFiles(tree, slices.Concat(found, inner.files), inner.dir, seen)
		}
	}

	return found
}

func (s *step) inspectPlugins(tree files.Tree, configs []document.Document) {
	for _, config := range configs {
		switch kind := config.Text("kind"); {
		case config.Class != document.Object:
		case config.Text("apiVersion") != konfig.BuiltinPluginApiVersion:
			s.skip = &skip{reason: plugin, what: config.Title()}
		case kind == "HelmChartInflationGenerator":
			s.skip = &skip{reason: inflated, what: "the chart " + config.Text("name")}
		default:
			for _, name := range namedFiles(ast.NewTerm(config.Value)) {
				s.reads(tree, name)
			}
		}
	}
}
