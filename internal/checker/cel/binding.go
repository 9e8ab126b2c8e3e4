package cel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/spell"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// Binding is a validating or a mutating admission policy under one of its bindings. It is safe for concurrent use.
type Binding struct {
	*Program
	name, policy string
	// matches are the policy's and the binding's. Both must hold.
	matches  []*match
	paramRef *registrationv1.ParamRef
	action   config.Action
	// params holds each parameter object in CEL's types, by its value.
	params sync.Map
}

var (
	specPath = fieldpath.New("spec")
	actions  = map[registrationv1.ValidationAction]config.Action{
		registrationv1.Deny: config.Deny, registrationv1.Warn: config.Warn, registrationv1.Audit: config.DryRun,
	}
)

// NewBinding binds a policy, of which the program is compiled.
func NewBinding(doc, policy document.Document, program *Program) (*Binding, error) {
	var spec registrationv1.ValidatingAdmissionPolicyBindingSpec
	if err := decode(doc, specPath, &spec); err != nil {
		return nil, err
	}

	b := &Binding{Program: program, name: doc.Name(), policy: policy.Name(), paramRef: spec.ParamRef}

	for i, action := range spec.ValidationActions {
		if actions[action] == "" {
			message := spell.Unknown("action", string(action), []string{"Deny", "Warn", "Audit"})

			return nil, checker.ErrorAt(doc, specPath.Key("validationActions").Index(i), errors.New(message))
		}

		b.action = slices.MaxFunc([]config.Action{b.action, actions[action]}, config.Action.Compare)
	}

	switch {
	case b.action == "" && strings.HasPrefix(doc.Kind(), "Validating"):
		return nil, checker.ErrorAt(doc, specPath, errors.New("the binding has no validationActions"))
	case program.MatchConstraints == nil || len(program.MatchConstraints.ResourceRules) == 0:
		return nil, checker.ErrorAt(policy, specPath, errors.New("the policy has no matchConstraints.resourceRules"))
	}

	constraints, err := newMatch(policy, "matchConstraints", program.MatchConstraints)
	resources, errOfBinding := newMatch(doc, "matchResources", spec.MatchResources)
	b.matches = []*match{constraints, resources}

	return b, cmp.Or(err, errOfBinding)
}

// RuleID returns the id of a validating policy's findings.
func RuleID(policy string) string { return catalog.PolicyFamily + "/" + policy }

// Rule describes the binding's findings.
func (b *Binding) Rule() catalog.Rule {
	rule := catalog.Rule{ID: RuleID(b.policy), Title: "ValidatingAdmissionPolicy " + b.policy, Severity: finding.Warning, Own: true}
	if b.action == config.Deny {
		rule.Severity = finding.Error
	}

	return rule
}

// NeedsNamespaces reports whether it reads more of a Namespace than its name.
func (b *Binding) NeedsNamespaces() bool {
	return b.Needs.Namespace || slices.ContainsFunc(b.matches, func(one *match) bool { return checker.NeedsNamespace(one.namespaces) })
}

// Unenforceable says what the binding needs that a webhook without a client for its cluster lacks, or is "". An audit has the Namespaces.
func (b *Binding) Unenforceable(isAudit bool) string {
	switch {
	case isAudit:
		return ""
	case b.Needs.Authorizer:
		return "its policy asks the authorizer, which only the API server has"
	case b.NeedsNamespaces():
		return "it reads the object's Namespace, and the webhook does not look up Namespaces"
	case slices.ContainsFunc(b.MatchConstraints.ResourceRules, func(rule registrationv1.NamedRuleWithOperations) bool {
		return slices.Contains(rule.Operations, registrationv1.Delete) || slices.Contains(rule.Operations, registrationv1.Connect)
	}):
		return "its policy asks for DELETE or CONNECT, and the webhook checks only CREATE and UPDATE"
	default:
		return ""
	}
}

// ParamKindOf returns the kind of a policy's parameters. It is empty if it has none.
func ParamKindOf(policy ast.Value) schema.GroupKind {
	kind := terms.At(ast.NewTerm(policy), "spec", "paramKind")

	return schema.FromAPIVersionAndKind(terms.Text(kind, "apiVersion"), terms.Text(kind, "kind")).GroupKind()
}

// paramsFor returns the objects to evaluate the policy with. One that names no namespace may be applied to any.
func (b *Binding) paramsFor(in *Input) (found []cluster.Object) {
	if b.ParamKind == nil || b.paramRef == nil {
		return []cluster.Object{{}}
	}

	// An invalid selector is reported at the binding.
	selector, err := metav1.LabelSelectorAsSelector(b.paramRef.Selector)
	namespace := cmp.Or(b.paramRef.Namespace, in.Request.Namespace)

	for _, object := range in.Params(schema.FromAPIVersionAndKind(b.ParamKind.APIVersion, b.ParamKind.Kind).GroupKind()) {
		if (object.Namespace == "" || object.Namespace == namespace) &&
			(object.Name == b.paramRef.Name || b.paramRef.Selector != nil && err == nil && selector.Matches(terms.Labels(object.Value))) {
			found = append(found, object)
		}
	}

	return found
}

func (b *Binding) converted(params cluster.Object) runtime.Object {
	if params.Value == nil {
		return nil
	}

	known, isKnown := b.params.Load(params.Value)
	if !isKnown {
		known, _ = b.params.LoadOrStore(params.Value, Value(ast.NewTerm(params.Value)))
	}

	object, _ := known.(runtime.Object)

	return object
}

// Validate returns the findings on an object, without their places. One that depends on what the input does not show has a Gap.
func (b *Binding) Validate(ctx context.Context, in *Input) (verdict checker.Verdict) {
	isMatch, doubt := b.selects(in)
	if !isMatch {
		return verdict
	}

	rule, group := b.Rule(), finding.Group{Input: in.Document.File, Namespace: catalog.PolicyFamily}
	unchecked := func(why string) *finding.Unchecked {
		return &finding.Unchecked{Reason: finding.NotEvaluated, Message: fmt.Sprintf("%s did not check all of %s: %s", rule.Title, in.Document.Title(), why)}
	}
	report := func(found finding.Finding, why string) {
		metadata := ast.NewObject(ast.InternedItem("enforcementAction", string(b.action)), ast.InternedItem("binding", b.name))
		found.Rule, found.Policy = rule.ID, &finding.Policy{Group: group, Query: rule.Title, Metadata: metadata, Enforcement: string(b.action)}

		if why != "" {
			found.Gap = unchecked(why)
		}

		verdict.Findings = append(verdict.Findings, found)
	}

	// An absent user or authorizer is an error, which CEL drops only where the value makes no difference. So unless
	// the policy hides that error, an object that passes here passes for anyone.
	hidden := Needs{Namespace: b.Needs.Namespace}
	if b.probesUser || b.ignoresErrors() {
		hidden = b.Needs
	}

	if why := lacking(hidden, in); why != "" {
		verdict.Unchecked = append(verdict.Unchecked, *unchecked(why))
	}

	all := b.paramsFor(in)

	// Something else may give the cluster the parameters, so their absence is no error.
	if missing := "the input has no parameters for its binding " + b.name; all == nil && b.deniesWithoutParams() {
		report(finding.Finding{Severity: finding.Warning, Message: "the policy denies every request if the cluster lacks them too: " + missing}, doubt)
	} else if all == nil {
		verdict.Unchecked = append(verdict.Unchecked, *unchecked(missing))
	}

	for _, params := range all {
		for _, violation := range b.Program.Validate(ctx, in, b.converted(params)) {
			found := finding.Finding{Severity: rule.Severity, Message: violation.Message, Path: violation.Path}
			if violation.Gap != nil {
				found.Gap = &violation.Gap.Unchecked
			}

			report(found, cmp.Or(lacking(violation.Needs, in), doubt, params.Doubt, violation.Doubt(in.Review)))
		}
	}

	tally := finding.Tally{Group: group}
	if verdict.Findings == nil && verdict.Unchecked == nil {
		tally.Successes = 1
	}

	verdict.Tallies = []finding.Tally{tally}

	return verdict
}

func (b *Binding) deniesWithoutParams() bool {
	action := b.paramRef.ParameterNotFoundAction

	return action != nil && *action == registrationv1.DenyAction && !b.ignoresErrors()
}

func (p *Program) ignoresErrors() bool {
	return p.FailurePolicy != nil && *p.FailurePolicy == registrationv1.Ignore
}

// lacking says which of the needs the input cannot meet, or is "".
func lacking(needs Needs, in *Input) string {
	switch {
	case needs.Authorizer:
		return "it asks the authorizer, which only the API server has"
	case needs.User && in.IsAnonymous:
		return "it reads userInfo, which only a request has"
	case needs.Namespace && in.NamespaceName() != "" && in.Namespace == nil:
		return "missing Namespace " + in.NamespaceName() + ", which it reads"
	default:
		return ""
	}
}

// Doubt is "" unless the expression fails on a missing field to which the kind's schema, which is not known, may give a default.
func (v Violation) Doubt(review checker.Review) string {
	if !v.IsAboutMissing || !review.LacksDefaults || slices.ContainsFunc(v.Path, ast.InternedTerm("metadata").Equal) {
		return ""
	}

	return "it reads " + v.Path.String() + ", which is not set and may have a default; give the kind's CRD with --cluster"
}
