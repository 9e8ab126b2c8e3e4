package enforced

import (
	"cmp"
	"context"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/cel"
	"github.com/fleetvet/fleetvet/internal/checker/gatekeeper"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/secret"
)

var noTarget = cluster.Default()

// Check implements checker.Checker. It skips a patch, since a policy would report the fields that it lacks.
func (c *Checker) Check(ctx context.Context, request checker.Request) (verdict checker.Verdict, err error) {
	doc := request.Document
	if c.named == nil && c.deployed == nil {
		return verdict, nil
	}

	if doc.Notes.Faults != nil && c.named != nil {
		verdict.Unreadable = []document.Document{doc}
	}

	// The driver takes a document that a policy was given as checked, but none can match one whose kind is encrypted.
	if doc.Class == document.Encrypted {
		verdict.Unchecked = []finding.Unchecked{{Reason: finding.Encrypted, At: doc.Start()}}
	}

	if doc.Class != document.Object || doc.IsPartial() {
		return verdict, nil
	}

	found, err := c.placeOf(doc, cmp.Or(request.Target, noTarget)).check(ctx, request)
	if err != nil {
		return checker.Verdict{}, err
	}

	// A deployed policy that passes is no test of the user's.
	if c.named == nil && found.Findings == nil {
		found.Tallies = nil
	}

	verdict.Add(locate(doc, found))

	return verdict, ctx.Err()
}

func (p *place) check(ctx context.Context, request checker.Request) (verdict checker.Verdict, err error) {
	doc, review := request.Document, checker.NewReview(request)
	review.Inventory = func() storage.Store { return p.inventory(false) }
	review.Params = func(kind schema.GroupKind) []cluster.Object { return p.params(ctx, kind) }
	review.Namespace, review.IsAnonymous = p.namespace(review.NamespaceName()), review.IsAnonymous || p.options.Anonymous

	if request.Admission != nil {
		return p.judge(ctx, review, p.named, p.validating, p.options)
	}

	kind := resourceOf(ctx, doc, p.target)
	if review.IsUnplaced = kind.isNamespaced && doc.Namespace() == ""; review.IsUnplaced {
		review.HasUnknownScope = kind.hasUnknownScope
	}

	if verdict, err = p.judge(ctx, review, p.named, nil, p.options); err != nil {
		return verdict, err
	}

	if review.Request.Resource = kind.resource; !p.mayApply(review) {
		return verdict, nil
	}

	if review, err = kind.sent(review, request); err != nil {
		verdict.Unchecked = append(verdict.Unchecked, finding.NotEvaluated.At(finding.Location{}, "no admission policy is shown %s: %v", doc.Title(), err))

		return verdict, nil
	}

	if !kind.isNamespaced {
		review.Namespace = nil
	}

	more, err := p.judgeDeployed(ctx, review)
	verdict.Add(more)

	for i, found := range verdict.Findings {
		if p.far[found.Rule] {
			verdict.Findings[i].Gap = new(finding.NotEvaluated.At(finding.Location{},
				"%s denies %s, but nothing says that they go to one cluster; if they do, name the policy with -p", found.Policy.Query, doc.Title()))
		}
	}

	return verdict, err
}

// mayApply spares most objects the work of filling in their defaults.
func (p *place) mayApply(review checker.Review) bool {
	kind := review.Document.Type()

	return p.deployed != nil && p.pipeline.Expands(kind) ||
		slices.ContainsFunc(p.deployed, func(one *gatekeeper.Constraint) bool { return one.CoversKind(kind.GroupKind()) }) ||
		slices.ContainsFunc(p.validating, func(one *cel.Binding) bool { return one.Names(review.Request.Resource) })
}

// judge applies policies to an object as it is, and again as the mutators may leave it, if they change it.
func (p *place) judge(
	ctx context.Context, review checker.Review, constraints []*gatekeeper.Constraint, bindings []*cel.Binding, options checker.PolicyOptions,
) (checker.Verdict, error) {
	if p.pipeline.Exempts(review, options) {
		constraints = nil
	}

	if constraints == nil && bindings == nil {
		return checker.Verdict{}, nil
	}

	subjects, failure := p.pipeline.Expand(review, false)

	verdict, err := applyAll(ctx, subjects, constraints, bindings)
	if failure != nil && constraints != nil {
		verdict.Unchecked = append(verdict.Unchecked, finding.NotEvaluated.At(finding.Location{}, "%s is not expanded: %v", review.Document.Title(), failure))
	}

	if err != nil || p.mutating == nil && !p.pipeline.HasMutators() {
		return verdict, err
	}

	mutated, isKnown := p.mutate(ctx, review)
	if !isKnown {
		return agreed(verdict, checker.Verdict{Tallies: verdict.Tallies, Unchecked: verdict.Unchecked}), nil
	}

	others, _ := p.pipeline.Expand(mutated, true)
	if slices.EqualFunc(subjects, others, func(a, b *gatekeeper.Subject) bool {
		return a.Object().Equal(b.Object()) && len(a.Document.Gaps) == len(b.Document.Gaps)
	}) {
		return verdict, nil
	}

	after, err := applyAll(ctx, others, constraints, bindings)

	return agreed(verdict, after), err
}

// mutate applies the MutatingAdmissionPolicies, which run before any webhook. It returns false if their result cannot be told.
func (p *place) mutate(ctx context.Context, review checker.Review) (_ checker.Review, isKnown bool) {
	if review.Document.Stage == document.Admission {
		return review, true
	}

	for _, binding := range p.mutating {
		// A named Constraint is shown no request, but its cluster would send one.
		sent := review
		sent.Request.Operation, sent.Request.Resource = cmp.Or(sent.Request.Operation, "CREATE"), resourceOf(ctx, review.Document, p.target).resource

		var value ast.Value
		if value, isKnown = binding.Mutate(ctx, cel.NewInput(sent)); !isKnown {
			return review, false
		}

		review.Document.Value = value
	}

	return review, true
}

// applyAll gives the Constraints each subject, and the bindings the first, since the API server expands nothing.
func applyAll(ctx context.Context, subjects []*gatekeeper.Subject, constraints []*gatekeeper.Constraint, bindings []*cel.Binding) (verdict checker.Verdict, _ error) {
	for _, constraint := range constraints {
		for _, subject := range subjects {
			one, err := constraint.Check(ctx, subject)
			if err != nil {
				return verdict, err
			}

			verdict.Add(one)
		}
	}

	if bindings != nil {
		input := cel.NewInput(cel.InDefaultNamespace(subjects[0].Review))
		for _, binding := range bindings {
			verdict.Add(binding.Validate(ctx, input))
		}
	}

	return verdict, nil
}

// agreed returns the verdict on the mutated object, in which only the policies that deny both forms are certain.
func agreed(before, after checker.Verdict) checker.Verdict {
	doubt := func(found finding.Finding) finding.Finding {
		found.Gap = cmp.Or(found.Gap, &finding.Unchecked{Reason: finding.Mutated, Message: "may be mutated in a way that matters to " + found.Policy.Query})

		return found
	}

	for i, found := range after.Findings {
		if !slices.ContainsFunc(before.Findings, func(other finding.Finding) bool { return other.Rule == found.Rule }) {
			after.Findings[i] = doubt(found)
		}
	}

	for _, found := range before.Findings {
		if !slices.ContainsFunc(after.Findings, func(other finding.Finding) bool { return other.Rule == found.Rule && other.Message == found.Message }) {
			after.Findings = append(after.Findings, doubt(found))
		}
	}

	return after
}

// locate gives the findings and the gaps their places in the document as it is written.
func locate(doc document.Document, verdict checker.Verdict) checker.Verdict {
	place := func(left finding.Unchecked) finding.Unchecked {
		if left.Reason != finding.NotEvaluated {
			return doc.Count(document.Gap{Unchecked: left})
		}

		left.At, left.Object = doc.Place(), doc.Ref()

		return left
	}

	locator := doc.Locator()

	for i, found := range verdict.Findings {
		if found.IsSecret = secret.MayHold(doc); found.Gap != nil {
			found.Gap = new(place(*found.Gap))
		}

		verdict.Findings[i] = locator.Locate(found, document.ValuePart)
	}

	for i, left := range verdict.Unchecked {
		verdict.Unchecked[i] = place(left)
	}

	return verdict
}
