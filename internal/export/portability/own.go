package portability

import (
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// With returns an analysis that also knows these modules.
func (p *Analysis) With(modules map[string]*ast.Module) *Analysis {
	next := *p
	next.modules = maps.Clone(p.modules)
	maps.Copy(next.modules, modules)
	next.graph = newGraph(next.modules)

	return &next
}

// Reached returns the constant start of each reference that the definitions at these paths lead to.
func (p *Analysis) Reached(paths ...ast.Ref) []string {
	var refs []string
	for _, def := range p.reachFrom(paths) {
		refs = append(refs, def.refs...)
	}

	return refs
}

func (p *Analysis) reachFrom(paths []ast.Ref) []*definition {
	roots := make([]string, len(paths))
	for i, path := range paths {
		roots[i] = dotted(path)
	}

	return p.graph.reach(roots, p.toTwin)
}

// WhyNotOwn is WhyNot for the definitions of a user's rule.
func (p *Analysis) WhyNotOwn(paths ...ast.Ref) string {
	for _, def := range p.reachFrom(paths) {
		if slices.ContainsFunc(def.imports, func(entry *ast.Import) bool { return strings.HasPrefix(entry.Path.String(), "input") }) {
			return "imports input, which Gatekeeper refuses"
		}

		if slices.ContainsFunc(def.rules, hasTemplateString) {
			return "has a template string, which OPA " + OldestOPA + " lacks"
		}
	}

	for _, ref := range p.Reached(paths...) {
		builtin := ast.BuiltinMap[ref]

		switch _, ours := p.ours[ref]; {
		case ref == "data" || ref == "data.fleetvet":
			return "reads " + ref + " as a whole"
		case strings.HasPrefix(ref+".", "data.fleetvet.findings."), strings.HasPrefix(ref+".", ruleRoot+"."):
			return "reads the findings of the built-in rules, of which a stock host has only some"
		case strings.HasPrefix(ref+".", "data.conftest."):
			return "reads the name of the file, which Gatekeeper does not have"
		case ref == "parse_config" || ref == "parse_config_file" || ref == "parse_combined_config_files":
			return "calls " + ref + ", which only conftest has"
		case strings.HasPrefix(ref, "rego.metadata."):
			return "calls " + ref + ", and the export keeps no METADATA"
		case ours && !p.HasTwin(ref):
			return "calls " + ref + ", which has no twin in Rego"
		case !ours && builtin != nil && !p.stock[ref] && strings.Contains(ref, "."):
			return "calls " + ref + ", which OPA " + OldestOPA + " lacks"
		}
	}

	return p.deprecatedCall(paths)
}

// deprecatedCall looks at calls alone, since a variable may be named any or all.
func (p *Analysis) deprecatedCall(paths []ast.Ref) (reason string) {
	for _, def := range p.reachFrom(paths) {
		for _, rule := range def.rules {
			ast.WalkRefs(rule, func(ref ast.Ref) bool {
				if builtin := ast.BuiltinMap[ref.String()]; builtin != nil && builtin.IsDeprecated() {
					reason = "calls " + builtin.Name + ", which Rego v1 lacks"
				}

				return false
			})
		}
	}

	return reason
}

func hasTemplateString(rule *ast.Rule) bool {
	found := false

	ast.WalkTerms(rule, func(term *ast.Term) bool {
		_, isTemplate := term.Value.(*ast.TemplateString)
		found = found || isTemplate

		return found
	})

	return found
}
