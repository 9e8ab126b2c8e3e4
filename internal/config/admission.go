package config

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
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

const (
	// StockAgonesNamespace holds a stock install of Agones, and nothing else.
	StockAgonesNamespace = "agones-system"

	stockController      = StockAgonesNamespace + "/agones-controller"
	serviceAccountPrefix = "system:serviceaccount:"
)

// Admission says how a cluster enforces the rules. The zero value holds the defaults.
type Admission struct {
	overall Constraint
	// rules is keyed by rule id or family. What these constraints leave out comes from overall.
	rules    map[string][]Constraint
	policies []Constraint
	names    *ruleNames

	existing Action
	// ExemptUsers and ExemptGroups name those whose requests are not validated.
	ExemptUsers, ExemptGroups []string

	// The namespaceSelector belongs to the overall match alone: the API server applies it, once for the whole webhook.
	namespaceSelector     *metav1.LabelSelector
	namespaceRequirements labels.Requirements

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

// Matches returns every match that a finding can come under, the overall one first.
func (a *Admission) Matches() []Match {
	own := slices.Clone(a.policies)
	for _, rule := range slices.Sorted(maps.Keys(a.rules)) {
		own = append(own, a.rules[rule]...)
	}

	matches := []Match{a.overall.Match}
	for _, constraint := range own {
		matches = append(matches, constraint.Match.over(a.overall.Match))
	}

	return matches
}

// NamespaceSelector returns the selector for the labels of an object's Namespace, or nil.
func (a *Admission) NamespaceSelector() *metav1.LabelSelector { return a.namespaceSelector }

// NamespaceRequirements returns the parts of that selector.
func (a *Admission) NamespaceRequirements() labels.Requirements { return a.namespaceRequirements }

// Existing returns the strictest action for a fault that the old object of an update had too.
func (a *Admission) Existing() Action { return cmp.Or(a.existing, Warn) }

// ExemptsAgones reports whether the work of Agones' own components is left alone.
func (a *Admission) ExemptsAgones() bool { return !a.checksAgones }

// AgonesNamespace returns the namespace of Agones' controller.
func (a *Admission) AgonesNamespace() string {
	namespace, _, _ := strings.Cut(cmp.Or(a.controller, stockController), "/")

	return namespace
}

// Controller returns the user name of Agones' controller, under which its extensions run too.
func (a *Admission) Controller() string {
	return serviceAccountPrefix + strings.Replace(cmp.Or(a.controller, stockController), "/", ":", 1)
}

// Allocator returns the user name of Agones' allocator service.
func (a *Admission) Allocator() string {
	return serviceAccountPrefix + a.AgonesNamespace() + ":agones-allocator"
}

// TrustedOwners matches the users whose owner references are believed: the controllers of Kubernetes and of Agones,
// and kubelets, for their mirror Pods. It also matches "", since an audit cannot know who wrote an object.
func (a *Admission) TrustedOwners() *regexp.Regexp {
	return regexp.MustCompile(`^(|system:kube-controller-manager|system:serviceaccount:kube-system:.+|system:node:.+|` + regexp.QuoteMeta(a.Controller()) + `)$`)
}

func (a *Admission) read(admission node, names *ruleNames) {
	a.rules, a.names = map[string][]Constraint{}, names

	admission.fields(map[string]func(node){
		"enforcement": func(action node) { a.overall.Action = readAction(action) },
		"existing":    func(action node) { a.existing = readAction(action) },
		"match":       func(match node) { a.overall.Match.read(match, a.readNamespaceSelector) },
		"exempt": func(exempt node) {
			exempt.fields(map[string]func(node){
				"users": func(list node) {
					a.ExemptUsers = readWords(list, subjectName, `want the whole name of a user, without "*"`)
				},
				"groups": func(list node) {
					a.ExemptGroups = readWords(list, subjectName, `want the whole name of a group, without "*"`)
				},
			})
		},
		"rules": func(entries node) {
			entries.entries(func(name string, constraints node) {
				names.note(name, constraints)
				a.rules[name] = readConstraints(constraints)
			})
			entries.suggest(names.all())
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

// subjectName refuses a pattern, because it would exempt nobody, and that would show only in an emergency.
var subjectName = regexp.MustCompile(`^[^*]+$`)

func (a *Admission) readNamespaceSelector(selector node) {
	var compiled labels.Selector
	if a.namespaceSelector, compiled = readLabelSelector(selector); compiled != nil {
		a.namespaceRequirements, _ = compiled.Requirements()
	}
}

func refuseNamespaceSelector(selector node) {
	selector.fail("only admission.match can have one, since the API server applies it to the whole webhook")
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
			"match":       func(match node) { constraint.Match.read(match, refuseNamespaceSelector) },
		})

		constraints = append(constraints, constraint)
	}

	if value.schema != nil {
		add(value)
		value.items(add)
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

// Enforce replaces admission.enforcement, unless the action is "".
func (a *Admission) Enforce(action Action) { a.overall.Action = cmp.Or(action, a.overall.Action) }
