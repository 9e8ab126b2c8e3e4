package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/finding"
)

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
	basis, _ := about.Custom["basis"].(string)

	rule := Rule{
		ID: strings.ReplaceAll(path, "_", "-"), File: file, Package: [2]string{family, name},
		Title: about.Title, Description: strings.TrimSpace(about.Description), Fix: strings.TrimSpace(fix),
		Severity: finding.Severity(severity), Partial: partial, Written: written, Basis: finding.Basis(basis),
	}
	for _, resource := range about.RelatedResources {
		rule.Links = append(rule.Links, resource.Ref.String())
	}

	assumes, _ := about.Custom["assumes"].([]any)
	for _, setting := range assumes {
		rule.Assumes = append(rule.Assumes, fmt.Sprint(setting))
	}

	if rule.Title == "" || rule.Description == "" || rule.Fix == "" || (rule.Severity != finding.Error && rule.Severity != finding.Warning) {
		return Rule{}, errors.New("METADATA needs a title, a description, custom.fix, and custom.severity of error or warning")
	}

	return rule, nil
}
