package export

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/finding"
)

type constraintSpec struct {
	Action     config.Action   `json:"enforcementAction"`
	Match      constraintMatch `json:"match"`
	Parameters map[string]any  `json:"parameters"`
}

type constraintMatch struct {
	Kinds              []kindSelector        `json:"kinds"`
	Namespaces         []string              `json:"namespaces,omitempty"`
	ExcludedNamespaces []string              `json:"excludedNamespaces,omitempty"`
	LabelSelector      *metav1.LabelSelector `json:"labelSelector,omitempty"`
	NamespaceSelector  *metav1.LabelSelector `json:"namespaceSelector,omitempty"`
}

type kindSelector struct {
	APIGroups []string `json:"apiGroups"`
	Kinds     []string `json:"kinds"`
}

// fleetResources is what a constraint matches unless the configuration names kinds.
var fleetResources = kindSelector{
	APIGroups: []string{"agones.dev", "allocation.agones.dev", "autoscaling.agones.dev", "multicluster.agones.dev", "kudo.dev"},
	Kinds:     []string{"*"},
}

func newConstraintMatch(match config.Match) constraintMatch {
	kinds := fleetResources
	if len(match.Kinds) > 0 {
		kinds = kindSelector{APIGroups: []string{"*"}, Kinds: match.Kinds}
	}

	return constraintMatch{
		Kinds: []kindSelector{kinds}, Namespaces: match.Namespaces,
		ExcludedNamespaces: match.ExcludedNamespaces, LabelSelector: match.LabelSelector,
	}
}

// ruleGroup is the rules that share a match under one action.
type ruleGroup struct {
	match constraintMatch
	// assumed lists the rules whose errors come under this action once an assumption has made them warnings.
	ids, assumed []string
}

// constraints returns one for each action and match. Each action gets one even if it has no rules, which
// costs a request nothing: applying an export that moves the rules to dryrun must empty the one that denied.
func (k constraintKind) constraints(rules []catalog.Rule, cfg *config.Config) ([]gatekeeperObject[constraintSpec], error) {
	settings := map[string]any{}

	if house := cfg.Settings().Get(ast.StringTerm(houseFamily)); k.isHouse() && house != nil {
		if err := ast.As(house.Value, &settings); err != nil {
			return nil, err
		}
	}

	var constraints []gatekeeperObject[constraintSpec]

	for _, action := range []config.Action{config.Deny, config.Warn, config.DryRun} {
		for i, group := range groupRules(rules, cfg, action) {
			parameters := maps.Clone(settings)
			if parameters["rules"] = group.ids; group.assumed != nil {
				parameters["assumed"] = group.assumed
			}

			name := fmt.Sprintf("fleetvet-%s-%s", strings.ToLower(k.part), action)
			if i > 0 {
				name += fmt.Sprintf("-%d", i+1)
			}

			spec := constraintSpec{Action: action, Match: group.match, Parameters: parameters}
			spec.Match.NamespaceSelector = cfg.Admission().NamespaceSelector()
			constraints = append(constraints, newGatekeeperObject("constraints.gatekeeper.sh/v1beta1", k.name(), name, spec))
		}
	}

	return constraints, nil
}

// groupRules groups the rules of an action by their match. The first group has the overall match, and may be empty.
func groupRules(rules []catalog.Rule, cfg *config.Config, action config.Action) []ruleGroup {
	overall := cfg.Admission().Constraints("", finding.Error)[0].Match
	groups := []ruleGroup{{match: newConstraintMatch(overall), ids: []string{}}}

	groupOf := func(constraint config.Constraint) *ruleGroup {
		match := newConstraintMatch(constraint.Match)

		i := slices.IndexFunc(groups, func(group ruleGroup) bool { return reflect.DeepEqual(group.match, match) })
		if i < 0 {
			i, groups = len(groups), append(groups, ruleGroup{match: match, ids: []string{}})
		}

		return &groups[i]
	}

	for _, rule := range rules {
		severity, _ := cfg.Severity(rule)

		constraints := cfg.Admission().Constraints
		if rule.Own {
			constraints = cfg.Admission().PolicyConstraints
		}

		for _, constraint := range constraints(rule.ID, severity) {
			if constraint.Action == action {
				group := groupOf(constraint)
				group.ids = append(group.ids, rule.ID)
			}
		}

		for _, constraint := range constraints(rule.ID, finding.Warning) {
			if constraint.Action == action && severity == finding.Error && rule.Assumes != nil {
				group := groupOf(constraint)
				group.assumed = append(group.assumed, rule.ID)
			}
		}
	}

	return groups
}
