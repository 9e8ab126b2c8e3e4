package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"golang.org/x/sync/errgroup"

	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/policies"
)

// Modules parses the router, the libraries and the rules on first use, and returns them by file name.
// Callers must not change them.
var Modules = sync.OnceValues(func() (map[string]*ast.Module, error) {
	names, err := moduleNames()
	if err != nil {
		return nil, err
	}

	modules := make([]*ast.Module, len(names))

	var parsers errgroup.Group

	parsers.SetLimit(runtime.GOMAXPROCS(0))

	for i, name := range names {
		parsers.Go(func() (err error) {
			modules[i], err = Parse(name)

			return err
		})
	}

	if err := parsers.Wait(); err != nil {
		return nil, err
	}

	byName := map[string]*ast.Module{}
	for i, name := range names {
		byName[name] = modules[i]
	}

	return byName, nil
})

// Describe reads the METADATA of the rules among the modules, and sorts them by id.
func Describe(modules map[string]*ast.Module) ([]Rule, error) {
	var rules []Rule

	for name, module := range modules {
		if !isRule(name) {
			continue
		}

		rule, err := describe(name, module)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}

		rules = append(rules, rule)
	}

	slices.SortFunc(rules, func(a, b Rule) int { return strings.Compare(a.ID, b.ID) })

	return rules, nil
}

func moduleNames() ([]string, error) {
	var names []string

	err := fs.WalkDir(policies.Files, ".", func(name string, _ fs.DirEntry, err error) error {
		if name == "portable" {
			return fs.SkipDir
		}

		if strings.HasSuffix(name, ".rego") && !strings.HasSuffix(name, "_test.rego") {
			names = append(names, name)
		}

		return err
	})

	return names, err
}

func isRule(name string) bool { return strings.HasPrefix(name, "rules/") }

var capabilities = sync.OnceValue(func() *ast.Capabilities { return ast.CapabilitiesForThisVersion() })

// Parse reads one file of the embedded policy.
func Parse(name string) (*ast.Module, error) {
	source, err := policies.Files.ReadFile(name)
	if err != nil {
		return nil, err
	}

	options := ast.ParserOptions{ProcessAnnotation: isRule(name), Capabilities: capabilities()}

	return ast.ParseModuleWithOpts(name, string(source), options)
}

func describe(file string, module *ast.Module) (Rule, error) {
	path := strings.TrimSuffix(strings.TrimPrefix(file, "rules/"), ".rego")

	family, name, _ := strings.Cut(path, "/")
	if want := "data.fleetvet.rules." + family + "." + name; module.Package.Path.String() != want {
		return Rule{}, fmt.Errorf("the package must be %s", want)
	}

	if len(module.Annotations) == 0 || module.Annotations[0].Scope != "package" {
		return Rule{}, errors.New("the package has no METADATA")
	}

	about := module.Annotations[0]
	severity, _ := about.Custom["severity"].(string)
	fix, _ := about.Custom["fix"].(string)
	partial, _ := about.Custom["partial"].(bool)
	written, _ := about.Custom["written"].(bool)

	rule := Rule{
		ID: strings.ReplaceAll(path, "_", "-"), File: file, Package: [2]string{family, name},
		Title: about.Title, Description: strings.TrimSpace(about.Description), Fix: strings.TrimSpace(fix),
		Severity: finding.Severity(severity), Partial: partial, Written: written,
	}
	for _, resource := range about.RelatedResources {
		rule.Links = append(rule.Links, resource.Ref.String())
	}

	if rule.Title == "" || rule.Description == "" || rule.Fix == "" || (rule.Severity != finding.Error && rule.Severity != finding.Warning) {
		return Rule{}, errors.New("METADATA needs a title, a description, custom.fix, and custom.severity of error or warning")
	}

	return rule, nil
}
