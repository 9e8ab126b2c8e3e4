// Package export writes the rules for hosts that cannot load fleetvet's builtins: stock conftest, OPA and Gatekeeper.
package export

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/export/portability"
	"github.com/fleetvet/fleetvet/policies"
)

// module is one file of pure Rego.
type module struct {
	// file is its name under policies/.
	file string
	// pkg and imports are paths without the leading "data.".
	pkg     string
	imports []string
	// preface is the comment above the package, and body is all below the imports.
	preface, body string
	// constant is the value that the body spells out, in the twin of a builtin without arguments.
	constant *ast.Term
}

// edition is the portable edition under one configuration.
type edition struct {
	cfg      *config.Config
	own      Own
	analysis *portability.Analysis
	// rules are the portable ones that are switched on, the built-in ones first.
	rules []catalog.Rule
}

func newEdition(cfg *config.Config, own Own) (edition, error) {
	stock, err := portability.Load()
	if err != nil {
		return edition{}, err
	}

	enabled := slices.DeleteFunc(slices.Concat(stock.Rules, own.Rules), func(rule catalog.Rule) bool {
		_, on := cfg.Severity(rule)

		return !on
	})

	return edition{cfg: cfg, own: own, analysis: cmp.Or(own.analysis, stock), rules: enabled}, nil
}

// modules returns what the rules and the entry points need, with twins in place of builtins.
// Extra is more Rego for the package fleetvet.configured.
func (e edition) modules(ctx context.Context, selected []catalog.Rule, extra string, entries ...string) ([]module, error) {
	_, configured, _ := strings.Cut(catalog.Configured(selected, e.cfg), "\n\n")
	modules := []module{{file: "configured.rego", pkg: "fleetvet.configured", body: configured + "\n" + waivers(e.cfg) + extra}}

	var called []string

	for _, part := range e.analysis.Parts(selected, entries...) {
		next, err := e.own.excerpt(part)
		if err != nil {
			return nil, err
		}

		modules, called = append(modules, next), append(called, part.Builtins...)
	}

	slices.Sort(called)

	for _, name := range slices.Compact(called) {
		if ast.BuiltinMap[name].Decl.Arity() > 0 {
			continue
		}

		next, err := constant(ctx, name)
		if err != nil {
			return nil, err
		}

		modules = append(modules, next)
	}

	return modules, nil
}

// waivers writes the waivers for portable/hosts/waivers.rego. A stock host knows no files, so those with paths are left out.
func waivers(cfg *config.Config) string {
	var entries strings.Builder

	for _, waiver := range slices.DeleteFunc(slices.Clone(cfg.Waivers), (*config.Waiver).IsForGaps) {
		if waiver.Paths != nil {
			continue
		}

		// Seconds, since a host may keep a number as a float64.
		expiry := "null"
		if !waiver.Expiry.IsZero() {
			expiry = strconv.FormatInt(waiver.Expiry.Unix(), 10)
		}

		fmt.Fprintf(&entries, "{\"rule\": %s, \"object\": %s, \"field\": %s, \"expiry\": %s},\n",
			ast.String(waiver.Rule), ast.String(waiver.Object.String()), ast.String(waiver.Field.String()), expiry)
	}

	if entries.Len() == 0 {
		return ""
	}

	return "waivers := [\n" + entries.String() + "]\n\n"
}

// excerpt copies the needed definitions as they are written, and imports the twins that they call.
func excerpt(part portability.Part) (module, error) {
	source, err := policies.Files.ReadFile(part.File)
	if err != nil {
		return module{}, err
	}

	lines := strings.SplitAfter(string(source), "\n")

	// A definition runs from the comment above it to that of the next.
	starts := make([]int, 0, len(part.Module.Rules)+1)

	for _, rule := range part.Module.Rules {
		start := rule.Location.Row - 1
		for strings.HasPrefix(lines[start-1], "#") {
			start--
		}

		starts = append(starts, start)
	}

	starts = append(starts, len(lines))

	var body []string

	for i, rule := range part.Module.Rules {
		if slices.Contains(part.Rules, rule) {
			body = append(body, strings.TrimSpace(strings.Join(lines[starts[i]:starts[i+1]], "")))
		}
	}

	return newModule(part, strings.Join(lines[:part.Module.Package.Location.Row-1], ""), body), nil
}

// newModule imports what the definitions use, and the twins that they call.
func newModule(part portability.Part, preface string, definitions []string) module {
	imports := map[string]bool{}
	for _, entry := range part.Imports {
		imports[strings.TrimPrefix(entry.String(), "import data.")] = true
	}

	text := strings.Join(definitions, "\n\n") + "\n"

	for _, builtin := range part.Builtins {
		imports[twinPackage(builtin)] = true

		// Rego has no functions without arguments, so the twin of one is a value.
		text = strings.ReplaceAll(text, builtin+"()", builtin)
	}

	return module{
		file: part.File, pkg: strings.TrimPrefix(part.Module.Package.Path.String(), "data."),
		imports: slices.Sorted(maps.Keys(imports)), preface: preface, body: text,
	}
}

// twinPackage is the package whose import hides a builtin behind its twin.
func twinPackage(builtin string) string {
	namespace, _, _ := strings.Cut(builtin, ".")

	return strings.TrimPrefix(portability.TwinRoot, "data.") + "." + namespace
}

// constant writes the result of a builtin without arguments as a literal.
func constant(ctx context.Context, builtin string) (module, error) {
	results, err := rego.New(rego.Query(builtin+"()"), rego.StrictBuiltinErrors(true)).Eval(ctx)
	if err != nil {
		return module{}, err
	}

	value, err := ast.InterfaceToValue(results[0].Expressions[0].Value)
	if err != nil {
		return module{}, err
	}

	namespace, name, _ := strings.Cut(builtin, ".")

	return module{
		file:     fmt.Sprintf("portable/%s_%s.rego", namespace, name),
		pkg:      twinPackage(builtin),
		body:     name + " := " + literal(value, 2) + "\n",
		constant: ast.NewTerm(value),
	}, nil
}

// literal gives each entry of the outer levels a line, so that a new export makes a small diff.
func literal(value ast.Value, levels int) string {
	object, isObject := value.(ast.Object)
	if !isObject || levels == 0 {
		return value.String()
	}

	var text strings.Builder

	for _, key := range object.Keys() {
		fmt.Fprintf(&text, "%s: %s,\n", key, literal(object.Get(key).Value, levels-1))
	}

	return "{\n" + text.String() + "}"
}

// text puts a module together, with its package and imports moved under root.
func (m module) text(root string, moreImports ...string) string {
	var text strings.Builder

	fmt.Fprintf(&text, "%spackage %s%s\n\n", m.preface, root, m.pkg)

	for _, path := range moreImports {
		fmt.Fprintf(&text, "import %s\n\n", path)
	}

	for _, path := range m.imports {
		fmt.Fprintf(&text, "import data.%s%s\n", root, path)
	}

	return text.String() + "\n" + m.body
}
