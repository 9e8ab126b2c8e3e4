package conftest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// ErrNoRule says that the Rego compiles, and that a namespace has nothing to query.
var ErrNoRule = errors.New("no deny, violation or warn rule")

var ruleName = regexp.MustCompile(`^(deny|violation|warn)(_[a-zA-Z0-9]+)*$`)

// namespace is a Rego package with the rules that conftest would query.
type namespace struct {
	name  string
	rules []Rule
	// bodies counts the definitions of those rules, each of which is a test to conftest.
	bodies int
	// fault is a rule that could never give a message.
	fault error
}

// Rule is the bodies of one name, such as deny_root, that share an id.
type Rule struct {
	catalog.Rule
	// Path is that of its package, and Name the set in it that holds its results.
	Path ast.Ref
	Name string
	// Excuse is the name that the package's exception rule lists to exempt a document from this rule.
	Excuse string
	// ResultIDs are those that its results spell out, in place of its own.
	ResultIDs []string

	bodies   []*ast.Rule
	location *ast.Location
	// query names it in reports, and exception holds when the document is exempt from it.
	query, exception        string
	isDeclared, computesIDs bool
}

// Described returns a rule for each id that it is known to report.
func (r Rule) Described() []catalog.Rule {
	all := []catalog.Rule{r.Rule}

	for _, id := range r.ResultIDs {
		all = append(all, r.Rule)
		all[len(all)-1].ID = id
	}

	return all
}

// isOff reports whether the configuration would drop every result, so that it need not be evaluated.
func (r Rule) isOff(cfg *config.Config) bool {
	return cfg != nil && !r.computesIDs && !slices.ContainsFunc(r.Described(), func(one catalog.Rule) bool {
		_, on := cfg.Severity(one)

		return on
	})
}

// selectNamespaces returns those to run, by name. Each pattern must select one.
func selectNamespaces(all map[string]*namespace, options checker.PolicyOptions) (selected []*namespace, _ error) {
	if len(all) == 0 {
		return nil, fmt.Errorf("the policies have %w", ErrNoRule)
	}

	names, patterns := slices.Sorted(maps.Keys(all)), options.Namespaces
	if len(patterns) == 0 {
		patterns = []string{DefaultNamespace}
	}

	for _, pattern := range patterns {
		if !options.AllNamespaces && !slices.ContainsFunc(names, func(name string) bool { return IsSelected(name, pattern) }) {
			return nil, fmt.Errorf("the namespace %q has %w; --namespace takes %s", pattern, ErrNoRule, strings.Join(names, ", "))
		}
	}

	for _, name := range names {
		if !options.AllNamespaces && !IsSelected(name, patterns...) {
			continue
		}

		if selected = append(selected, all[name]); all[name].fault != nil {
			return nil, all[name].fault
		}
	}

	return selected, nil
}

// IsSelected reports whether a namespace is one of the patterns, or matches one as a glob.
func IsSelected(namespace string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, namespace)

		return matches || pattern == namespace
	})
}

// findNamespaces leaves out libraries, which have no rule to query.
func findNamespaces(modules map[string]*ast.Module) map[string]*namespace {
	found, annotations := map[string]*namespace{}, annotationsOf(modules)

	for _, file := range slices.Sorted(maps.Keys(modules)) {
		module := modules[file]
		name := strings.TrimPrefix(module.Package.Path.String(), "data.")

		for _, definition := range module.Rules {
			if ruleName.MatchString(definition.Head.Ref()[0].String()) {
				found[name] = cmp.Or(found[name], &namespace{name: name})
				found[name].add(module.Package.Path, definition, annotations)
			}
		}
	}

	return found
}

func (n *namespace) add(pkg ast.Ref, definition *ast.Rule, annotations *ast.AnnotationSet) {
	name := definition.Head.Ref()[0].String()

	if n.fault == nil && !canHoldMessages(definition.Head) {
		n.fault = fmt.Errorf("%s: %s is not a set of messages, so it could never fail; write \"%s contains msg if ...\"",
			definition.Location, name, name)
	}

	n.bodies++

	about := catalog.Rule{ID: n.name + "/" + name, Severity: finding.Error, File: definition.Location.File, Own: true}
	if strings.HasPrefix(name, "warn") {
		about.Severity = finding.Warning
	}

	about, isDeclared := describe(about, definition, annotations)
	query := pkg.String() + "." + name

	i := slices.IndexFunc(n.rules, func(known Rule) bool { return known.query == query && known.ID == about.ID })
	if i < 0 {
		i, n.rules = len(n.rules), append(n.rules, Rule{
			Rule: about, Path: pkg, Name: name, Excuse: exceptionName(name), isDeclared: isDeclared,
			location: definition.Location, query: query, exception: fmt.Sprintf("%s.exception[_][_] == %q", pkg, exceptionName(name)),
		})
	}

	one := &n.rules[i]

	// Bodies that share only their name are different checks, and the METADATA of one says nothing of the others.
	if !isDeclared && (one.Title != about.Title || one.Fix != about.Fix) {
		one.Title, one.Description, one.Fix, one.Links = "", "", "", nil
	}

	ids, computes := resultIDs(definition)
	one.bodies, one.ResultIDs, one.computesIDs = append(one.bodies, definition), append(one.ResultIDs, ids...), one.computesIDs || computes
}

// checkIDs refuses a declared id that the configuration could not tell from a built-in one.
func (n *namespace) checkIDs() error {
	for _, one := range n.rules {
		if !one.isDeclared {
			continue
		}

		builtIn, err := catalog.Load()
		if err != nil {
			return err
		}

		if _, isTaken := builtIn.Rule(one.ID); isTaken {
			return fmt.Errorf("%s: the id %s is that of a built-in rule; choose another", one.location, one.ID)
		}
	}

	return nil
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
// Each rule has a line of its own, by which a failure is traced to it.
// The file's name comes by "with", since the store is shared between workers.
func queryFor(namespaces []*namespace, linked *library) string {
	var outcomes []string

	for _, space := range namespaces {
		for _, rule := range space.rules {
			outcomes = append(outcomes, fmt.Sprintf(
				"[[exceptions, values] | exceptions := [1 | %s]; values := [value | exceptions == []; value := %s.%s]][0]", rule.exception, rule.Path, rule.Name))
		}
	}

	query := "[" + strings.Join(outcomes, ",\n") + "] with input as input.document with data.conftest.file as input.file"
	if linked.isLoaded {
		query += " with data.fleetvet.configured.settings as input.settings"
	}

	if linked.reads(libraryRequest) {
		query += " with data.fleetvet.v1.request as input.request"
	}

	if linked.readsSource() {
		query += " with data.fleetvet.configured.source as input.source"
	}

	return query
}
