package config

import (
	"cmp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Action is what a finding does to an admission request, in Gatekeeper's words.
type Action string

// The actions, mildest first.
const (
	DryRun Action = "dryrun"
	Warn   Action = "warn"
	Deny   Action = "deny"
)

// Compare orders actions from the mildest to the strictest. No action at all comes first.
func (a Action) Compare(b Action) int {
	order := []Action{DryRun, Warn, Deny}

	return cmp.Compare(slices.Index(order, a), slices.Index(order, b))
}

// Constraint enforces a rule on the objects that it matches, as one of Gatekeeper's does.
type Constraint struct {
	Action Action
	Match  Match
}

// stockController is the service account of Agones' controller in a stock install.
const stockController = "agones-system/agones-controller"

// Admission says how a cluster enforces the rules. The zero value holds the defaults.
type Admission struct {
	overall Constraint
	// rules is keyed by rule id or family. What these constraints leave out comes from overall.
	rules    map[string][]Constraint
	policies []Constraint
	names    *ruleNames

	checksAgones bool
	controller   string
}

// Admission returns the section of that name.
func (c *Config) Admission() *Admission { return &c.admission }

// Constraints returns at least one constraint for a built-in rule that has this
// severity. Where several match an object, the strictest decides.
func (a *Admission) Constraints(rule string, severity finding.Severity) []Constraint {
	own, found := a.rules[rule]
	if !found {
		family, _, _ := strings.Cut(rule, "/")
		own = a.rules[family]
	}

	return a.complete(own, severity)
}

// PolicyConstraints is Constraints for the results of the user's own policies.
func (a *Admission) PolicyConstraints(rule string, severity finding.Severity) []Constraint {
	for _, name := range a.names.namesOf(catalog.Rule{ID: rule, Own: true}) {
		if own, found := a.rules[name]; found {
			return a.complete(own, severity)
		}
	}

	return a.complete(a.policies, severity)
}

func (a *Admission) complete(own []Constraint, severity finding.Severity) []Constraint {
	action := cmp.Or(a.overall.Action, Deny)
	if action == Deny && severity != finding.Error {
		action = Warn
	}

	if len(own) == 0 {
		return []Constraint{{Action: action, Match: a.overall.Match}}
	}

	complete := make([]Constraint, len(own))
	for i, constraint := range own {
		complete[i] = Constraint{Action: cmp.Or(constraint.Action, action), Match: constraint.Match.over(a.overall.Match)}
	}

	return complete
}

// ExemptsAgones reports whether the work of Agones' own components is left alone.
func (a *Admission) ExemptsAgones() bool { return !a.checksAgones }

// Controller returns the user name of Agones' controller. If the configuration
// named it, tied is true, and an owner reference exempts nobody else's request.
func (a *Admission) Controller() (username string, tied bool) {
	account := cmp.Or(a.controller, stockController)

	return "system:serviceaccount:" + strings.Replace(account, "/", ":", 1), a.controller != ""
}

func (a *Admission) read(admission node, names *ruleNames) {
	a.rules, a.names = map[string][]Constraint{}, names

	admission.fields(map[string]func(node){
		"enforcement": func(action node) { a.overall.Action = readAction(action) },
		"match":       a.overall.Match.read,
		"rules": func(entries node) {
			entries.entries(func(name string, constraints node) {
				names.note(name, constraints)
				a.rules[name] = readConstraints(constraints)
			})
		},
		"policies": func(constraints node) { a.policies = readConstraints(constraints) },
		"agones": func(agones node) {
			agones.fields(map[string]func(node){
				"exempt":         func(exempt node) { a.checksAgones = !exempt.boolean() },
				"serviceAccount": func(account node) { a.controller = readServiceAccount(account) },
			})
		},
	})
}

func readAction(action node) Action {
	return Action(action.oneOf(string(Deny), string(Warn), string(DryRun)))
}

// readConstraints reads an action, an {enforcement, match}, or a list of the latter.
func readConstraints(value node) []Constraint {
	var constraints []Constraint

	add := func(entry node) {
		var constraint Constraint

		entry.fields(map[string]func(node){
			"enforcement": func(action node) { constraint.Action = readAction(action) },
			"match":       constraint.Match.read,
		})

		constraints = append(constraints, constraint)
	}

	switch value.value.(type) {
	case ast.Object:
		add(value)
	case *ast.Array:
		if value.items(add); len(constraints) == 0 {
			value.fail("want at least one entry")
		}
	default:
		constraints = []Constraint{{Action: readAction(value)}}
	}

	return constraints
}

func readServiceAccount(account node) string {
	text, _ := account.value.(ast.String)

	namespace, name, _ := strings.Cut(string(text), "/")
	if len(validation.IsDNS1123Label(namespace)) > 0 || len(validation.IsDNS1123Subdomain(name)) > 0 {
		account.fail("want NAMESPACE/NAME, as in " + stockController)
	}

	return string(text)
}
