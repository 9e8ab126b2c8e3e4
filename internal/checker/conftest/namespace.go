package conftest

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// ErrNoRule says that the Rego compiles, and that a namespace has nothing to query.
var ErrNoRule = errors.New("no deny, violation or warn rule")

var ruleName = regexp.MustCompile(`^(deny|violation|warn)(_[a-zA-Z0-9]+)*$`)

// namespace is a Rego package with the rules that conftest would query.
type namespace struct {
	name  string
	rules []rule
	// bodies counts the definitions of those rules, each of which is a test to conftest.
	bodies int
	// fault is a rule that could never give a message.
	fault error
}

// rule is a name such as deny_root, however many bodies it has.
type rule struct {
	id       string
	severity finding.Severity
	location *ast.Location
	// query gives its results, and exception holds when the document is exempt from it.
	query, exception string
}

func selectNamespaces(modules map[string]*ast.Module, options checker.PolicyOptions) ([]namespace, error) {
	all := findNamespaces(modules)
	names := slices.Sorted(maps.Keys(all))

	patterns := options.Namespaces
	if len(patterns) == 0 {
		patterns = []string{DefaultNamespace}
	}

	if len(all) == 0 {
		return nil, fmt.Errorf("the policies have %w", ErrNoRule)
	}

	if !options.AllNamespaces {
		var err error
		if names, err = matching(patterns, names); err != nil {
			return nil, err
		}
	}

	selected := make([]namespace, len(names))

	for i, name := range names {
		if selected[i] = all[name]; selected[i].fault != nil {
			return nil, selected[i].fault
		}
	}

	return selected, nil
}

// matching returns the names that the patterns select. Each pattern must select one.
func matching(patterns, names []string) ([]string, error) {
	var selected []string

	for _, pattern := range patterns {
		before := len(selected)

		for _, name := range names {
			if matches, _ := path.Match(pattern, name); matches || name == pattern {
				selected = append(selected, name)
			}
		}

		if len(selected) == before {
			return nil, fmt.Errorf("the namespace %q has %w; --namespace takes %s", pattern, ErrNoRule, strings.Join(names, ", "))
		}
	}

	slices.Sort(selected)

	return slices.Compact(selected), nil
}

// findNamespaces leaves out libraries, which have no rule to query.
func findNamespaces(modules map[string]*ast.Module) map[string]namespace {
	found := map[string]namespace{}

	for _, file := range slices.Sorted(maps.Keys(modules)) {
		module := modules[file]
		name := strings.TrimPrefix(module.Package.Path.String(), "data.")

		for _, definition := range module.Rules {
			if ruleName.MatchString(definition.Head.Ref()[0].String()) {
				space := found[name]
				space.name = name
				space.add(module.Package.Path, definition)
				found[name] = space
			}
		}
	}

	return found
}

func (n *namespace) add(pkg ast.Ref, definition *ast.Rule) {
	name := definition.Head.Ref()[0].String()

	if n.fault == nil && !canHoldMessages(definition.Head) {
		n.fault = fmt.Errorf("%s: %s is not a set of messages, so it could never fail; write \"%s contains msg if ...\"",
			definition.Location, name, name)
	}

	n.bodies++

	query := pkg.String() + "." + name
	if slices.ContainsFunc(n.rules, func(known rule) bool { return known.query == query }) {
		return
	}

	severity := finding.Error
	if strings.HasPrefix(name, "warn") {
		severity = finding.Warning
	}

	n.rules = append(n.rules, rule{
		id: n.name + "/" + name, severity: severity, location: definition.Location, query: query,
		exception: fmt.Sprintf("%s.exception[_][_] == %q", pkg, exceptionName(name)),
	})
}

func canHoldMessages(head *ast.Head) bool {
	switch {
	case len(head.Ref()) > 1, len(head.Args) > 0:
		return false
	case head.Value == nil:
		return true
	default:
		_, isObject := head.Value.Value.(ast.Object)

		return head.Key == nil && !isObject && !ast.IsScalar(head.Value.Value)
	}
}

// exceptionName is what an exception calls a rule: "root" for deny_root, and "" for deny.
func exceptionName(name string) string {
	if !strings.Contains(name, "_") {
		return ""
	}

	for _, prefix := range []string{"violation_", "deny_", "warn_"} {
		name = strings.TrimPrefix(name, prefix)
	}

	return name
}

// queryFor writes one query for all the rules, so that they share what they
// compute. For each rule it gives [exceptions, values]: an element for each
// exception that applies, and the rule's value if it has one and none applies.
// The file's name comes by "with", since the store is shared between workers.
func queryFor(namespaces []namespace) string {
	var outcomes []string

	for _, space := range namespaces {
		for _, rule := range space.rules {
			outcomes = append(outcomes, fmt.Sprintf(
				"[[exceptions, values] | exceptions := [1 | %s]; values := [value | exceptions == []; value := %s]][0]", rule.exception, rule.query))
		}
	}

	return "[" + strings.Join(outcomes, ", ") + "] with input as input.document with data.conftest.file as input.file"
}
