package gatekeeper

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/access"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// Checker holds Constraints. It is safe for concurrent use.
type Checker struct {
	// A Constraint is deferred until Finish if it needs other objects.
	immediate, deferred []*Constraint
	readsInventory      bool
	empty               *inventory
}

func newChecker(constraints []*Constraint) *Checker {
	c := &Checker{empty: newInventory(nil)}

	for _, one := range constraints {
		if one.readsInventory || one.readsNamespace || one.match.needsNamespace() {
			c.deferred, c.readsInventory = append(c.deferred, one), c.readsInventory || one.readsInventory
		} else {
			c.immediate = append(c.immediate, one)
		}
	}

	return c
}

// Name implements checker.Checker.
func (*Checker) Name() string { return "Constraints" }

// Rules implements checker.Checker.
func (c *Checker) Rules() []catalog.Rule {
	var rules []catalog.Rule
	for _, one := range slices.Concat(c.immediate, c.deferred) {
		rules = append(rules, catalog.Rule{ID: one.id, Title: one.title, Severity: one.severity(), Own: true})
	}

	return rules
}

// Check implements checker.Checker. It skips a patch, since a template would report the fields that it lacks.
func (c *Checker) Check(ctx context.Context, request checker.Request) (checker.Verdict, error) {
	var verdict checker.Verdict

	doc := request.Document
	if doc.Notes.Faults != nil {
		verdict.Unreadable = []document.Document{doc}
	}

	// The driver takes a document that a policy was given as checked, but no Constraint can match one whose kind is encrypted.
	if doc.Class == document.Encrypted {
		verdict.Unchecked = []finding.Unchecked{{Reason: finding.Encrypted, At: doc.Start()}}
	}

	if doc.Class != document.Object || doc.IsPartial() {
		return verdict, nil
	}

	r := newReview(request).withScope()
	if err := (&application{doc: doc, review: r, known: c.empty, verdict: &verdict}).apply(ctx, c.immediate); err != nil {
		return checker.Verdict{}, err
	}

	// A subject that seeks something is loaded again by Finish. Its value is kept only if another may need it.
	facts := checker.Facts{Ref: checker.Ref{Kind: doc.Kind()}}

	if slices.ContainsFunc(c.deferred, func(one *Constraint) bool { return one.covers(r) }) {
		facts.Seeks = []checker.Ref{{Kind: cluster.Namespace.Kind, Name: r.namespace}}
	}

	if c.readsInventory || c.deferred != nil && groupKindOf(r.object) == cluster.Namespace {
		facts.Values = []*ast.Term{r.object}
	}

	if facts.Seeks != nil || facts.Values != nil {
		verdict.Facts = &facts
	}

	return verdict, ctx.Err()
}

// Finish implements checker.Checker. It applies the Constraints that need the inventory or a Namespace.
func (c *Checker) Finish(ctx context.Context, target *cluster.Target, subjects []checker.Subject) (checker.Verdict, error) {
	waiting := slices.DeleteFunc(slices.Clone(subjects), func(subject checker.Subject) bool { return subject.Seeks == nil })
	verdicts, known := make([]checker.Verdict, len(waiting)), inventories(target, subjects, waiting)

	err := checker.Reload(ctx, target, waiting, func(i int, doc document.Document) error {
		if doc.Class != document.Object {
			verdicts[i].Unchecked = []finding.Unchecked{{Reason: finding.NotEvaluated, At: doc.Start(), Message: "the file changed while it was checked"}}

			return nil
		}

		r := newReview(checker.Request{Document: doc}).withScope()

		return (&application{doc: doc, review: r, known: known[i], verdict: &verdicts[i]}).apply(ctx, c.deferred)
	})

	var all checker.Verdict

	for _, verdict := range verdicts {
		all.Add(verdict)
	}

	return all, err
}

func (c *Constraint) isOff() bool {
	if c.options.Config == nil {
		return false
	}

	_, isOn := c.options.Config.Severity(catalog.Rule{ID: c.id, Own: true})

	return !isOn
}

// application adds to the verdict on one object.
type application struct {
	doc     document.Document
	review  *review
	known   *inventory
	verdict *checker.Verdict
}

func (a *application) apply(ctx context.Context, constraints []*Constraint) error {
	for _, one := range constraints {
		if one.isOff() || !one.covers(a.review) {
			continue
		}

		switch isSelected, err := one.selects(a.review, a.known); {
		case err != nil:
			a.leave(one, err.Error())
		case !isSelected:
		case one.obstacle != "":
			a.leave(one, one.obstacle)
		case one.readsUser && one.options.Anonymous:
			a.leave(one, "its template reads userInfo, which a stored object does not record")
		case one.match.Source == generated:
			a.leave(one, generatedOnly)
		case one.readsNamespace && a.review.namespace != "" && a.known.namespaces[a.review.namespace] == nil:
			a.leave(one, fmt.Sprintf("%v %s, which its template reads", errNoNamespace, a.review.namespace))
		default:
			if err := a.evaluate(ctx, one); err != nil {
				return err
			}
		}
	}

	return nil
}

func (a *application) leave(one *Constraint, why string) {
	a.verdict.Unchecked = append(a.verdict.Unchecked, finding.Unchecked{
		Reason: finding.NotEvaluated, At: a.doc.Place(), Object: a.doc.Ref(),
		Message: fmt.Sprintf("%s did not check all of %s: %s", one.title, a.doc.Title(), why),
	})
}

// evaluate fails only if the template reaches for what it was not given. A server cannot stop, and takes that as any other error.
func (a *application) evaluate(ctx context.Context, one *Constraint) error {
	results, failure, err := one.violations(ctx, a.review, a.known)
	if isServing := one.options.Webhook && !one.options.Anonymous; access.IsRefusal(err) && !isServing {
		return err
	}

	tally := finding.Tally{Group: finding.Group{Input: a.doc.File, Namespace: one.name}}
	locator := a.doc.Locator()

	report := func(message string, result *ast.Term, action config.Action) {
		metadata := ast.NewObject(ast.InternedItem("enforcementAction", string(action)))
		if details := terms.At(result, "details"); details != nil {
			metadata.Insert(ast.InternedTerm("details"), details)
		}

		a.verdict.Findings = append(a.verdict.Findings, locator.Locate(finding.Finding{
			Rule: one.id, Severity: one.severity(), Message: message, Fix: terms.Text(hint(result, "fix")),
			Path:   checker.PathOf(cmp.Or(hint(result, "path"), hint(result, "field")), a.doc.Value),
			Policy: &finding.Policy{Group: tally.Group, Query: one.title, Metadata: metadata, Enforcement: string(action)},
		}, document.ValuePart))
	}

	for _, result := range results {
		report(terms.Text(result, "msg"), result, one.action)
	}

	// A response has no place for what is unchecked. Gatekeeper takes an error as a violation, and ignores a builtin that fails.
	switch {
	case err != nil && one.options.Webhook:
		report("the template could not be evaluated: "+err.Error(), nil, one.action)
	case err != nil:
		a.leave(one, err.Error())
	case failure != nil && one.options.Webhook:
		report("a part of the template could not be evaluated: "+failure.Error(), nil, slices.MinFunc([]config.Action{one.action, config.Warn}, config.Action.Compare))
	case failure != nil:
		a.leave(one, failure.Error())
	case one.readsUser && !one.options.Webhook:
		a.leave(one, "its template reads userInfo, which is empty for a file")
	case len(results) == 0:
		tally.Successes = 1
	}

	a.verdict.Tallies = append(a.verdict.Tallies, tally)

	return nil
}

// hint returns a key of a violation or of its details. Gatekeeper allows any in both.
func hint(result *ast.Term, key string) *ast.Term {
	return cmp.Or(terms.At(result, key), terms.At(result, "details", key))
}
