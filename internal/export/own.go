package export

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/checker/conftest"
	"github.com/fleetvet/fleetvet/internal/checker/load"
	"github.com/fleetvet/fleetvet/internal/export/portability"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Own is the user's rules, made ready for a stock host. Their modules and data move under data.fleetvet.own, and
// each id gets a package under data.fleetvet.rules, so that the router and the hosts treat it as a built-in rule.
// The zero value has no rules.
type Own struct {
	// Rules are the portable ones.
	Rules []catalog.Rule
	// Obstacles says why an id is not portable, in words that follow "it".
	Obstacles map[string]string
	// Inexact says the same of a portable id whose verdict may change where a host rounds integers.
	Inexact map[string]string

	// modules are by their file name in the export.
	modules  map[string]*ast.Module
	analysis *portability.Analysis
}

// NewOwn works out which of the policies' rules are portable.
func NewOwn(policies load.Set) (Own, error) {
	own := Own{Obstacles: map[string]string{}, Inexact: map[string]string{}, modules: map[string]*ast.Module{}}

	for _, rule := range policies.Rules() {
		own.Obstacles[rule.ID] = "is a Constraint, which Gatekeeper takes as it is unless its template calls fleetvet's builtins"
	}

	rego := policies.Rego
	if rego == nil {
		return own, nil
	}

	stock, err := portability.Load()
	if err != nil {
		return Own{}, err
	}

	source, rules := rego.Source()
	written := map[string]*ast.Module{}

	for i, file := range slices.Sorted(maps.Keys(source.Modules)) {
		name := fmt.Sprintf("own/%d_%s", i+1, filepath.Base(file))
		written[name], own.modules[name] = source.Modules[file], moved(source.Modules[file])
	}

	asWritten := stock.With(written)
	rules = own.keepPortable(rules, asWritten)

	var reached []string
	for _, rule := range rules {
		reached = append(reached, asWritten.Reached(rootsOf(rule)...)...)
	}

	if err := cmp.Or(own.addData(source.Data, reached), own.addAdapters(rules)); err != nil {
		return Own{}, err
	}

	own.analysis = stock.With(own.modules)

	for _, rule := range rules {
		rule.Path = ownRoot.Concat(rule.Path[1:])
		reason := own.analysis.WhyInexact(func(file string) bool { return own.modules[file] != nil }, rootsOf(rule)...)

		for _, about := range rule.Described() {
			own.Inexact[about.ID] = cmp.Or(own.Inexact[about.ID], reason)
		}
	}

	return own, nil
}

func rootsOf(rule conftest.Rule) []string {
	return []string{portability.Dotted(rule.Path) + "." + rule.Name, portability.Dotted(rule.Path) + ".exception"}
}

// keepPortable fills in Obstacles and Rules. An id is exported whole or not at all.
func (o *Own) keepPortable(rules []conftest.Rule, analysis *portability.Analysis) []conftest.Rule {
	for _, rule := range rules {
		for _, about := range rule.Described() {
			delete(o.Obstacles, about.ID)
		}
	}

	severities := map[string]finding.Severity{}

	for _, rule := range rules {
		obstacle := analysis.WhyNotOwn(rootsOf(rule)...)

		for _, about := range rule.Described() {
			switch earlier, isKnown := severities[about.ID]; {
			case obstacle != "":
				o.Obstacles[about.ID] = obstacle
			case slices.ContainsFunc(analysis.Rules, func(builtIn catalog.Rule) bool { return builtIn.ID == about.ID }):
				o.Obstacles[about.ID] = "has the id of a built-in rule"
			case isKnown && earlier != about.Severity:
				o.Obstacles[about.ID] = "gives both errors and warnings, and an exported id has one severity"
			case !isKnown:
				_, name, _ := strings.Cut(about.ID, "/")
				about.Package = [2]string{about.Family(), cmp.Or(name, "rule")}
				severities[about.ID], o.Rules = about.Severity, append(o.Rules, about)
			}
		}
	}

	isLeftOut := func(about catalog.Rule) bool { return o.Obstacles[about.ID] != "" }
	o.Rules = slices.DeleteFunc(o.Rules, isLeftOut)

	return slices.DeleteFunc(slices.Clone(rules), func(rule conftest.Rule) bool {
		return len(slices.DeleteFunc(rule.Described(), isLeftOut)) == 0
	})
}

func (o Own) add(file, text string) (err error) {
	o.modules[file], err = ast.ParseModule(file, text)

	return err
}

// addData writes the data that the rules reach as Rego, since a ConstraintTemplate can carry no other.
func (o Own) addData(data map[string]any, reached []string) error {
	for i, key := range slices.Sorted(maps.Keys(data)) {
		if !slices.ContainsFunc(reached, func(ref string) bool { return strings.HasPrefix(ref+".", "data."+key+".") }) {
			continue
		}

		value, err := ast.InterfaceToValue(data[key])
		if err != nil {
			return err
		}

		if !ast.IsVarCompatibleString(key) || ast.IsKeyword(key) {
			return fmt.Errorf("data[%q] cannot be exported: use a key that is a name in Rego", key)
		}

		// The compiler would take a missing key of a literal for a type error.
		text := fmt.Sprintf("package fleetvet.own\n\n%s := object.get({}, \"\", %s)\n", key, literal(value, 2))
		if err := o.add(fmt.Sprintf("own/data_%d.rego", i+1), text); err != nil {
			return err
		}
	}

	return nil
}

const resultsModule = `package fleetvet.own_results

import data.fleetvet.own as fleetvet_data
import data.fleetvet.portable.hosts.own as host
import data.fleetvet.v1 as library

by_id := found if {
	request := host.request
	found := raised with input as input.object with library.request as request
}
`

const resultsBody = `
raised contains [host.id(result, %[1]s), result] if {
	count([1 | %[2]s.exception[_][_] == %[3]s]) == 0
	some result in %[2]s.%[4]s
}
`

const adapterModule = `package fleetvet.rules[%s][%s]

import data.fleetvet.own_results
import data.fleetvet.portable.hosts.own as host

findings contains host.finding(result) if {
	some [id, result] in own_results.by_id
	id == %s
}
`

// addAdapters evaluates all the rules under one "with", so that they share the scan of the object.
func (o Own) addAdapters(rules []conftest.Rule) error {
	results := []byte(resultsModule)

	for _, rule := range rules {
		ids := ast.NewArray()
		for _, about := range rule.Described() {
			ids = ids.Append(ast.StringTerm(about.ID))
		}

		results = fmt.Appendf(results, resultsBody, ids, ast.Ref{ownData}.Concat(rule.Path[1:]), ast.String(rule.Excuse), rule.Name)
	}

	for i, rule := range o.Rules {
		text := fmt.Sprintf(adapterModule, ast.String(rule.Package[0]), ast.String(rule.Package[1]), ast.String(rule.ID))
		if err := o.add(fmt.Sprintf("own/rule_%d.rego", i+1), text); err != nil {
			return err
		}
	}

	return o.add("own/results.rego", string(results))
}
