// Package catalog knows the built-in rules: their modules, and what their
// METADATA says about them.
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
	"github.com/fleetvet/fleetvet/internal/spell"
	"github.com/fleetvet/fleetvet/policies"
)

// Rule is one file under policies/rules.
type Rule struct {
	// ID is the rule's path with dashes for underscores, such as schema/unknown-fields.
	ID          string
	Title       string
	Description string
	Fix         string
	Severity    finding.Severity
	Links       []string
	// Partial says that the rule holds for a patch too, since it never blames what is missing.
	Partial bool
	// Written says that the rule looks at how a file is written, which a build does not show.
	Written bool
	File    string
	// Own marks a rule of the user's policies, which has no file here.
	Own bool
	// Package names the rule under data.fleetvet.rules.
	Package [2]string
}

// Family is the first part of the id.
func (r Rule) Family() string {
	family, _, _ := strings.Cut(r.ID, "/")

	return family
}

// Catalog is the embedded policy. Callers must not change it.
type Catalog struct {
	// Rules are sorted by id.
	Rules []Rule
	// Modules holds the router, the libraries and the rules, by file name.
	Modules map[string]*ast.Module
}

// Load parses the embedded policy on first use.
var Load = sync.OnceValues(func() (*Catalog, error) {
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

	catalog := &Catalog{Modules: map[string]*ast.Module{}}

	for i, name := range names {
		catalog.Modules[name] = modules[i]
		if !isRule(name) {
			continue
		}

		rule, err := describe(name, modules[i])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}

		catalog.Rules = append(catalog.Rules, rule)
	}

	slices.SortFunc(catalog.Rules, func(a, b Rule) int { return strings.Compare(a.ID, b.ID) })

	return catalog, nil
})

// Rule finds a rule by id.
func (c *Catalog) Rule(id string) (Rule, bool) {
	i, found := slices.BinarySearchFunc(c.Rules, id, func(rule Rule, id string) int { return strings.Compare(rule.ID, id) })
	if !found {
		return Rule{}, false
	}

	return c.Rules[i], true
}

// Select returns the rule with this id, or the rules of this family.
func (c *Catalog) Select(name string) ([]Rule, error) {
	var (
		selected []Rule
		known    []string
	)

	for _, rule := range c.Rules {
		if rule.ID == name || rule.Family() == name {
			selected = append(selected, rule)
		}

		known = append(known, rule.ID, rule.Family())
	}

	if selected == nil {
		return nil, errors.New(spell.Unknown("rule", name, known))
	}

	return selected, nil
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
