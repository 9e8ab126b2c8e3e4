package gatekeeper

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/access"
	"github.com/fleetvet/fleetvet/internal/checker/cel"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Subject is an object that Constraints are applied to: the one under review, or one that it expands to. It is not safe for concurrent use.
type Subject struct {
	checker.Review
	// expansion has made it of the map at source in the original. Both are nil for the original.
	expansion *expansion
	source    fieldpath.Path

	// These hold the review for Rego, without the objects, and for CEL. Each is built on first use.
	fields ast.Object
	input  *cel.Input
}

// violation is one result of a template, in either engine.
type violation struct {
	message, fix string
	path         fieldpath.Path
	details      *ast.Term
	// gap is what it depends on and the input does not show.
	gap *finding.Unchecked
}

// CoversKind reports whether the Constraint may apply to objects of a kind.
func (c *Constraint) CoversKind(kind schema.GroupKind) bool { return c.match.coversKind(kind) }

// IsForGenerated reports whether it applies only to what an ExpansionTemplate generates.
func (c *Constraint) IsForGenerated() bool { return c.match.Source == generated }

func (c *Constraint) covers(s *Subject) bool {
	operation, isAdmission := string(s.Request.Operation), c.options.Webhook || c.options.Deployed

	return c.action != "" && (!isAdmission || operation == "" || lists(c.operations, operation)) && c.match.coversSubject(s)
}

// Check returns the findings on a subject, with their paths in the original and without their places.
// It fails only if a template that the user has named reaches for what it was not given. A server cannot stop, and takes that as any other error.
func (c *Constraint) Check(ctx context.Context, s *Subject) (verdict checker.Verdict, _ error) {
	if !c.covers(s) {
		return verdict, nil
	}

	// Whether it matches makes no difference to an object that it admits.
	isSelected, doubt := c.match.selects(s)

	switch {
	case !isSelected && doubt == nil:
		return verdict, nil
	case c.obstacle != "":
		return c.leave(s, c.obstacle), nil
	case c.readsUser && c.options.Anonymous:
		return c.leave(s, "its template reads userInfo, which a stored object does not record"), nil
	case c.readsUser && c.options.Deployed:
		return c.leave(s, readsUser), nil
	case c.readsNamespace && s.IsUnplaced:
		return c.leave(s, errUnplaced.Error()), nil
	case c.readsNamespace && s.NamespaceName() != "" && s.Namespace == nil:
		return c.leave(s, fmt.Sprintf("%v %s, which its template reads", errNoNamespace, s.NamespaceName())), nil
	}

	violations, failure, err := c.violations(ctx, s)
	if isServing := c.options.Webhook && !c.options.Anonymous; access.IsRefusal(err) && !isServing && !c.Template.options.Deployed {
		return verdict, err
	}

	action, tally := c.action, finding.Tally{Group: finding.Group{Input: s.Document.File, Namespace: c.name}}
	if s.expansion != nil {
		action = cmp.Or(s.expansion.EnforcementAction, action)
	}

	// A response has no place for what is unchecked. Gatekeeper takes an error as a violation, and ignores a builtin that fails.
	switch {
	case err != nil && c.options.Webhook:
		violations = append(violations, violation{message: "the template could not be evaluated: " + err.Error()})
	case err != nil:
		verdict = c.leave(s, err.Error())
	case failure != nil && c.options.Webhook:
		partly := violation{message: "a part of the template could not be evaluated: " + failure.Error()}
		verdict.Findings = []finding.Finding{c.finding(s, partly, slices.MinFunc([]config.Action{action, config.Warn}, config.Action.Compare), tally.Group)}
	case failure != nil:
		verdict = c.leave(s, failure.Error())
	case c.readsUser && !c.options.Webhook:
		verdict = c.leave(s, readsUser)
	case len(violations) == 0:
		tally.Successes = 1
	}

	for _, one := range violations {
		if doubt != nil {
			one.gap = &c.leave(s, doubt.Error()).Unchecked[0]
		}

		verdict.Findings = append(verdict.Findings, c.finding(s, one, action, tally.Group))
	}

	verdict.Tallies = []finding.Tally{tally}

	return verdict, nil
}

const readsUser = "its template reads userInfo, which is empty for a file"

func (c *Constraint) leave(s *Subject, why string) checker.Verdict {
	return checker.Verdict{Unchecked: []finding.Unchecked{finding.NotEvaluated.At(finding.Location{}, "%s did not check all of %s: %s", c.title, s.Document.Title(), why)}}
}

func (c *Constraint) finding(s *Subject, one violation, action config.Action, group finding.Group) finding.Finding {
	metadata := ast.NewObject(ast.InternedItem("enforcementAction", string(action)))
	if one.details != nil {
		metadata.Insert(ast.InternedTerm("details"), one.details)
	}

	return finding.Finding{
		Rule: c.id, Severity: severityOf(action), Message: s.word(one.message), Fix: one.fix, Path: slices.Concat(s.source, one.path), Gap: one.gap,
		Policy: &finding.Policy{Group: group, Query: c.title, Metadata: metadata, Enforcement: string(action)},
	}
}

// word gives a message Gatekeeper's prefix for a generated object, which suites assert.
func (s *Subject) word(message string) string {
	if s.expansion == nil {
		return message
	}

	return "[Implied by " + s.expansion.name + "] " + message
}

// violations evaluates the template. As under Gatekeeper, a builtin of Rego that fails is undefined; the first such failure is returned too.
func (c *Constraint) violations(ctx context.Context, s *Subject) (all []violation, failure, err error) {
	if c.program == nil {
		return c.evaluateRego(ctx, s)
	}

	if s.input == nil {
		s.input = cel.NewInput(s.Review)
	}

	for _, one := range c.program.Validate(ctx, s.input, c.whole) {
		next := violation{message: one.Message, path: one.Path}

		if doubt := one.Doubt(s.Review); doubt != "" {
			next.gap = &c.leave(s, doubt).Unchecked[0]
		} else if one.Gap != nil {
			next.gap = &one.Gap.Unchecked
		}

		all = append(all, next)
	}

	return all, nil, ctx.Err()
}

// Test returns the messages that a case of a suite makes assertions on. The objects are all that the cluster holds.
func (c *Constraint) Test(ctx context.Context, request checker.Request, objects []document.Document, pipeline *Pipeline) (messages []string, _ error) {
	review, values := checker.NewReview(request), make([]*ast.Term, len(objects))
	review.IsAnonymous, review.Inventory = false, func() storage.Store { return NewInventory(values) }

	for i, object := range objects {
		if values[i] = ast.NewTerm(object.Value); object.Type().GroupKind() == cluster.Namespace && object.Name() == review.NamespaceName() {
			review.Namespace = values[i]
		}
	}

	subjects, err := pipeline.Expand(review, false)
	if err != nil {
		return nil, err
	}

	for _, s := range subjects {
		if !c.covers(s) {
			continue
		}

		// Gatekeeper rejects an object whose Namespace it lacks, and a suite may assert that.
		if isSelected, missing := c.match.selects(s); missing != nil {
			messages = append(messages, missing.Error())
		} else if isSelected {
			violations, _, err := c.violations(ctx, s)
			if err != nil {
				return nil, err
			}

			for _, one := range violations {
				messages = append(messages, s.word(one.message))
			}
		}
	}

	return messages, nil
}
