package portability

import (
	"cmp"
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

// WhyNotOwn is WhyNot for the definitions of a user's rule.
func (p *Analysis) WhyNotOwn(paths ...string) string {
	var deprecated string

	for _, def := range p.reach(paths) {
		if slices.ContainsFunc(def.imports, func(entry *ast.Import) bool { return strings.HasPrefix(entry.Path.String(), "input") }) {
			return "imports input, which Gatekeeper refuses"
		}

		if def.hasTemplateString {
			return "has a template string, which OPA " + OldestOPA + " lacks"
		}

		deprecated = cmp.Or(def.deprecatedCall, deprecated)
	}

	for _, ref := range p.Reached(paths...) {
		switch {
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
		case p.missingBuiltin(ref) != "":
			return p.missingBuiltin(ref)
		}
	}

	if deprecated != "" {
		return "calls " + deprecated + ", which Rego v1 lacks"
	}

	return ""
}

// WhyInexact says what shows that a user's rule deals in integers which a stock host rounds, in words that follow "it".
// It looks only at the user's own modules and data, and is "" if nothing there does.
func (p *Analysis) WhyInexact(isOwn func(file string) bool, paths ...string) string {
	for _, def := range slices.DeleteFunc(p.reach(paths), func(def *definition) bool { return !isOwn(def.file) }) {
		for _, ref := range def.refs {
			switch {
			case strings.HasPrefix(ref, "bigint."):
				return "calls " + ref
			case strings.HasPrefix(ref, "data.fleetvet.v1.counters"):
				return "reads counters"
			}
		}

		if def.largeNumber != "" {
			return "uses the number " + def.largeNumber
		}
	}

	return ""
}
