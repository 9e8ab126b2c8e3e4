package gatekeeper

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/json"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/cel"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/spell"
	"github.com/fleetvet/fleetvet/internal/terms"
)

const (
	webhookPoint = "validation" + domain
	gatorPoint   = "gator" + domain
	auditPoint   = "audit" + domain
	// policyPoint is the ValidatingAdmissionPolicy that Gatekeeper makes of a template in CEL.
	policyPoint = "vap.k8s.io"
)

var (
	actions           = []string{string(config.Deny), string(config.Warn), string(config.DryRun)}
	enforcementPoints = []string{"*", webhookPoint, gatorPoint, auditPoint, policyPoint}
)

// pointsOf returns the parts of Gatekeeper whose role a run plays.
func pointsOf(options checker.PolicyOptions) []string {
	switch {
	case options.Deployed:
		return []string{webhookPoint, policyPoint}
	case options.Anonymous:
		return []string{auditPoint}
	case options.Webhook:
		return []string{webhookPoint}
	default:
		return []string{gatorPoint}
	}
}

// Constraint applies a template, with parameters, to the objects that it matches.
type Constraint struct {
	*Template
	// id is that of its findings, as in k8srequiredlabels/owner, and title reads as "K8sRequiredLabels owner".
	id, title string
	match     match
	values    *ast.Term
	// whole is what CEL reads as params.
	whole runtime.Object
	// options may differ from the template's, if only one of the two is deployed.
	options checker.PolicyOptions
	// action is "" if the Constraint is scoped to other enforcement points.
	action config.Action
}

// constraintSpec is the spec without its parameters.
type constraintSpec struct {
	Match             match  `json:"match"`
	EnforcementAction string `json:"enforcementAction"`
	Scoped            []struct {
		Action string `json:"action"`
		Points []struct {
			Name string `json:"name"`
		} `json:"enforcementPoints"`
	} `json:"scopedEnforcementActions"`
}

// NewConstraint validates a Constraint of this template.
func (t *Template) NewConstraint(doc document.Document, options checker.PolicyOptions) (*Constraint, error) {
	name := doc.Name()

	if !IsConstraint(doc) || doc.Kind() != t.kind {
		return nil, doc.Wrap(fmt.Errorf("want a %s of constraints%s", t.kind, domain))
	}

	if faults := validation.IsDNS1123Subdomain(name); len(faults) > 0 {
		return nil, checker.ErrorAt(doc, fieldpath.New("metadata", "name"), fmt.Errorf("invalid name %q: %s", name, faults[0]))
	}

	spec, err := readSpec(doc)
	if err != nil {
		return nil, err
	}

	c := &Constraint{Template: t, id: RuleID(t.kind, name), title: t.kind + " " + name, match: spec.Match, options: options}

	if err := c.match.compile(); err != nil {
		return nil, checker.ErrorAt(doc, fieldpath.New("spec", "match"), err)
	}

	if c.action, err = spec.actionAt(pointsOf(options)); err != nil {
		return nil, checker.ErrorAt(doc, fieldpath.New("spec", "enforcementAction"), err)
	}

	if t.parameters != nil {
		c.values, err = t.parameters.read(doc)
	}

	if whole := ast.NewTerm(doc.Value); t.program != nil && err == nil {
		// The defaults count, but a Constraint without parameters gives CEL null.
		if path := fieldpath.New("spec", "parameters"); terms.Object(c.values).Len() > 0 {
			whole = terms.With(whole, path, c.values)
		}

		c.whole = cel.Value(whole)
	}

	return c, err
}

// RuleID returns the id of a Constraint's findings.
func RuleID(kind, name string) string { return strings.ToLower(kind) + "/" + name }

// Rule describes the Constraint's findings.
func (c *Constraint) Rule() catalog.Rule {
	return catalog.Rule{ID: c.id, Title: c.title, Severity: severityOf(c.action), Own: true}
}

// Idleness says why the Constraint has nothing to do in this run, or is "".
func (c *Constraint) Idleness() string {
	if c.action != "" {
		return ""
	}

	return "it has no action for " + pointsOf(c.options)[0]
}

// readSpec refuses unknown fields: a misspelt or misplaced match would select everything.
func readSpec(doc document.Document) (constraintSpec, error) {
	var spec constraintSpec

	for _, key := range terms.Object(ast.NewTerm(doc.Value)).Keys() {
		if name := terms.Text(key); !slices.Contains([]string{"apiVersion", "kind", "metadata", "spec", "status"}, name) {
			return spec, unknownField(doc, name)
		}
	}

	written := cmp.Or(terms.At(ast.NewTerm(doc.Value), "spec"), ast.NullTerm()).Value
	if fields, isObject := written.(ast.Object); isObject {
		written = fields.Diff(ast.NewObject(ast.InternedItem("parameters", "")))
	}

	unknown, err := json.UnmarshalStrict(terms.JSON(written), &spec)
	if err != nil {
		return spec, checker.ErrorAt(doc, fieldpath.New("spec"), fmt.Errorf("%w: %s", ErrSchema, strings.Replace(err.Error(), "Go struct field constraintSpec", "spec", 1)))
	}

	for i, fault := range unknown {
		if at, hasPath := errors.AsType[json.FieldError](fault); hasPath {
			unknown[i] = unknownField(doc, "spec."+at.FieldPath())
		}
	}

	return spec, errors.Join(unknown...)
}

// actionAt returns the strictest action for some enforcement points, or "".
func (s constraintSpec) actionAt(points []string) (config.Action, error) {
	if action := cmp.Or(s.EnforcementAction, string(config.Deny)); slices.Contains(actions, action) {
		return config.Action(action), nil
	} else if action != "scoped" {
		return "", errors.New(spell.Unknown("enforcementAction", action, append(slices.Clip(actions), "scoped")))
	}

	if len(s.Scoped) == 0 {
		return "", errors.New("the enforcementAction scoped needs scopedEnforcementActions")
	}

	var strictest config.Action

	for _, scoped := range s.Scoped {
		if !slices.Contains(actions, scoped.Action) {
			return "", errors.New(spell.Unknown("action", scoped.Action, actions))
		}

		if len(scoped.Points) == 0 {
			return "", errors.New("each of the scopedEnforcementActions needs enforcementPoints")
		}

		for _, at := range scoped.Points {
			if !slices.Contains(enforcementPoints, at.Name) {
				return "", errors.New(spell.Unknown("enforcement point", at.Name, enforcementPoints))
			}

			if action := config.Action(scoped.Action); (slices.Contains(points, at.Name) || at.Name == "*") && action.Compare(strictest) > 0 {
				strictest = action
			}
		}
	}

	return strictest, nil
}

func severityOf(action config.Action) finding.Severity {
	if action == config.Deny {
		return finding.Error
	}

	return finding.Warning
}

// NeedsNamespaces reports whether it reads more of a Namespace than its name.
func (c *Constraint) NeedsNamespaces() bool {
	return c.readsNamespace || checker.NeedsNamespace(c.match.namespaceLabels)
}

// Unenforceable says what the Constraint needs that a webhook without a client for its cluster lacks, or is "". An audit has the Namespaces.
func (c *Constraint) Unenforceable(isAudit bool) string {
	switch {
	case c.obstacle != "":
		return c.obstacle
	case c.readsInventory:
		return "its template reads data.inventory, and the webhook keeps no copy of the cluster"
	case isAudit:
		return ""
	case c.readsNamespace:
		return "its template reads namespaceObject, and the webhook does not look up Namespaces"
	case c.NeedsNamespaces():
		return "its namespaceSelector needs labels other than " + cluster.NameLabel + ", and the webhook does not look up Namespaces"
	case slices.Contains(c.operations, "DELETE") || slices.Contains(c.operations, "CONNECT"):
		return "its template asks for " + strings.Join(c.operations, ", ") + ", and the webhook checks only CREATE and UPDATE"
	default:
		return ""
	}
}
