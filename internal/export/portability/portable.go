// Package portability works out which rules stock OPA can run, from what they call and read.
//
// A rule is portable if nothing that it reaches reads input.source or input.objects, or calls a builtin that has no twin
// or that OldestOPA lacks. To add a twin, define the function in the Rego package fleetvet.portable.<namespace>, and
// give it a generator of arguments in export/generators_test.go. A property test then compares it with the Go builtin.
package portability

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/builtins"
	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/policies"
)

// OldestOPA is the version inside Gatekeeper 3.19, the oldest host of the portable edition.
const OldestOPA = "v1.5.1"

// TwinRoot holds the twins: that of k8s.is_format is TwinRoot.k8s.is_format.
const TwinRoot = "data.fleetvet.portable"

const ruleRoot = "data.fleetvet.rules"

// Analysis knows which rules stock OPA can run, and what each of them needs.
type Analysis struct {
	// Rules are the portable ones, sorted by id.
	Rules []catalog.Rule

	modules map[string]*ast.Module
	graph   graph
	// ours maps each of fleetvet's builtins to its number of arguments.
	ours map[string]int
	// stock holds the builtins of OldestOPA.
	stock map[string]bool
}

// Load analyses the embedded policy on first use.
var Load = sync.OnceValues(func() (*Analysis, error) {
	known, err := catalog.Load()
	if err != nil {
		return nil, err
	}

	modules, err := catalog.Modules(policies.Files)
	if err != nil {
		return nil, err
	}

	err = fs.WalkDir(policies.Files, "portable", func(name string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(name, ".rego") && !strings.HasSuffix(name, "_test.rego") {
			modules[name], err = catalog.Parse(policies.Files, name)
		}

		return err
	})
	if err != nil {
		return nil, err
	}

	return analyze(known.Rules, modules)
})

func analyze(rules []catalog.Rule, modules map[string]*ast.Module) (*Analysis, error) {
	oldest, err := ast.LoadCapabilitiesVersion(OldestOPA)
	if err != nil {
		return nil, err
	}

	portable := &Analysis{modules: modules, graph: newGraph(modules), ours: map[string]int{}, stock: map[string]bool{}}

	for _, builtin := range oldest.Builtins {
		portable.stock[builtin.Name] = true
	}

	for _, builtin := range builtins.Declarations() {
		portable.ours[builtin.Name] = builtin.Decl.Arity()
	}

	for _, rule := range rules {
		if portable.WhyNot(rule) == "" {
			portable.Rules = append(portable.Rules, rule)
		}
	}

	return portable, nil
}

// WhyNot says what keeps a rule out of the portable edition, in words that follow "it". It is "" for a portable rule.
func (p *Analysis) WhyNot(rule catalog.Rule) string {
	refs := p.Reached(findingsOf(rule)...)

	reads := func(path string) bool {
		return slices.ContainsFunc(refs, func(ref string) bool { return strings.HasPrefix(ref+".", path+".") })
	}

	switch {
	case reads("input.objects"):
		return "compares several objects"
	case reads("input.update"):
		return "compares the object with its earlier revision"
	case reads("input.source"):
		return "needs what only fleetvet's reader knows about the file"
	case slices.Contains(refs, "input"):
		return "reads the envelope as a whole"
	}

	for _, ref := range refs {
		if reason := p.missingBuiltin(ref); reason != "" {
			return reason
		}
	}

	return ""
}

// missingBuiltin says why a stock host cannot make a call. A name without a dot may be a variable, and is let pass.
func (p *Analysis) missingBuiltin(ref string) string {
	switch _, ours := p.ours[ref]; {
	case ours && !p.HasTwin(ref):
		return "calls " + ref + ", which has no twin in Rego"
	case !ours && !p.stock[ref] && strings.Contains(ref, ".") && ast.BuiltinMap[ref] != nil:
		return "calls " + ref + ", which OPA " + OldestOPA + " lacks"
	default:
		return ""
	}
}

// MayCover reports whether a rule's findings can silence those of other rules.
func (p *Analysis) MayCover(rule catalog.Rule) bool {
	return slices.ContainsFunc(p.reach(findingsOf(rule)), func(def *definition) bool {
		return slices.Contains(def.strings, "covers")
	})
}

// TypeNames returns the names by which the rules may ask the views for a kind or for the parts of a type.
// It holds other strings too.
func (p *Analysis) TypeNames(rules []catalog.Rule) map[string]bool {
	const views = "data.fleetvet.lib.views."

	names := map[string]bool{}

	for _, def := range p.reach(findingsOf(rules...)) {
		for _, ref := range def.refs {
			if rest, isNode := strings.CutPrefix(ref, views+"nodes."); isNode {
				name, _, _ := strings.Cut(rest, ".")
				names[name] = true
			} else if ref == views+"nodes" || ref == views+"kind" {
				for _, name := range def.strings {
					names[name] = true
				}
			}
		}
	}

	return names
}

// HasTwin reports whether the portable edition can stand in for one of fleetvet's builtins.
// One without arguments is a constant, which the export writes out.
func (p *Analysis) HasTwin(builtin string) bool {
	arity, ours := p.ours[builtin]

	return ours && (arity == 0 || p.graph[TwinRoot+"."+builtin] != nil)
}

func findingsOf(rules ...catalog.Rule) (paths []string) {
	for _, rule := range rules {
		paths = append(paths, ruleRoot+"."+rule.Package[0]+"."+rule.Package[1]+".findings")
	}

	return paths
}

// Reached returns the constant start of each reference that the definitions at these paths lead to.
func (p *Analysis) Reached(paths ...string) (refs []string) {
	for _, def := range p.reach(paths) {
		refs = append(refs, def.refs...)
	}

	return refs
}

// reach returns the definitions that the paths lead to, nearest first. A call of a builtin leads to its twin.
func (p *Analysis) reach(paths []string) (reached []*definition) {
	seen := map[*definition]bool{}

	for queue := slices.Clone(paths); len(queue) > 0; queue = queue[1:] {
		for _, def := range p.graph.lookup(queue[0]) {
			if seen[def] {
				continue
			}

			seen[def], reached = true, append(reached, def)

			for _, ref := range def.refs {
				// The router ranges over ruleRoot, but an edition holds only the rules that it was asked for.
				if p.ours[ref] > 0 {
					queue = append(queue, TwinRoot+"."+ref)
				} else if ref != ruleRoot {
					queue = append(queue, ref)
				}
			}
		}
	}

	return reached
}

// Part is what an edition needs of one file.
type Part struct {
	File   string
	Module *ast.Module
	Rules  []*ast.Rule
	// Imports are those of the module's that Rules use.
	Imports []*ast.Import
	// Builtins are those of fleetvet's that Rules call.
	Builtins []string
}

// Parts returns, sorted by file, all that the rules and the entry points (paths under data) reach.
func (p *Analysis) Parts(rules []catalog.Rule, entries ...string) []Part {
	byFile := map[string]Part{}

	for _, def := range p.reach(slices.Concat(entries, findingsOf(rules...))) {
		part := byFile[def.file]
		part.File, part.Module = def.file, p.modules[def.file]
		part.Rules = append(part.Rules, def.rules...)
		part.Imports = append(part.Imports, def.imports...)

		for _, ref := range def.refs {
			if _, ours := p.ours[ref]; ours {
				part.Builtins = append(part.Builtins, ref)
			}
		}

		byFile[def.file] = part
	}

	return slices.SortedFunc(maps.Values(byFile), func(a, b Part) int { return strings.Compare(a.File, b.File) })
}
