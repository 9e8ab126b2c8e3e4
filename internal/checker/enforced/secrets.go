package enforced

import (
	"context"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

var secretKind = schema.GroupKind{Kind: "Secret"}

// judgeDeployed applies the policies that a checkout may bring. These can encode a Secret's value in any way,
// so a message is shown only if the policy also gives it when the values of all Secrets are masked.
func (p *place) judgeDeployed(ctx context.Context, review checker.Review) (checker.Verdict, error) {
	judge := func(review checker.Review) (checker.Verdict, error) {
		return p.judge(ctx, review, p.deployed, p.validating, checker.PolicyOptions{Deployed: true})
	}

	watched, maySeeSecret := review, review.Document.Type().GroupKind() == secretKind
	watched.Inventory = func() storage.Store {
		maySeeSecret = true

		return review.Inventory()
	}
	watched.Params = func(kind schema.GroupKind) []cluster.Object {
		maySeeSecret = maySeeSecret || kind == secretKind

		return review.Params(kind)
	}

	verdict, err := judge(watched)
	if err != nil || !maySeeSecret || verdict.Findings == nil && verdict.Unchecked == nil {
		return verdict, err
	}

	blind, err := judge(p.withMaskedSecrets(review))

	return withheld(verdict, blind), err
}

func (p *place) withMaskedSecrets(review checker.Review) checker.Review {
	blind := review
	blind.Document.Value, blind.Old = masked(review.Object()).Value, masked(review.Old)
	blind.Inventory = func() storage.Store { return p.inventory(true) }
	blind.Params = func(kind schema.GroupKind) []cluster.Object {
		all := slices.Clone(review.Params(kind))
		for i, object := range all {
			all[i].Value = masked(ast.NewTerm(object.Value)).Value
		}

		return all
	}

	return blind
}

// masked returns a Secret with its keys and without its values, and any other object as it is.
func masked(object *ast.Term) *ast.Term {
	if terms.Text(object, "kind") != secretKind.Kind {
		return object
	}

	for field, mask := range map[string]string{"data": "Kioq", "stringData": "***"} {
		for _, key := range terms.Object(object, field).Keys() {
			object = terms.With(object, append(fieldpath.New(field), key), ast.StringTerm(mask))
		}
	}

	return terms.Without(object, "metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration")
}

// withheld keeps a verdict, and replaces each of its texts that the other one lacks.
func withheld(verdict, blind checker.Verdict) checker.Verdict {
	const why = "its message depends on the value of a Secret, and is not shown"

	for i, found := range verdict.Findings {
		at := slices.IndexFunc(blind.Findings, func(other finding.Finding) bool { return other.Rule == found.Rule && other.Message == found.Message })
		if at >= 0 {
			found.Fix, found.Policy = blind.Findings[at].Fix, blind.Findings[at].Policy
		} else {
			found.Message, found.Fix = found.Policy.Query+" denies this; "+why, ""
			found.Policy.Metadata = ast.NewObject(ast.InternedItem("enforcementAction", found.Policy.Enforcement))
		}

		verdict.Findings[i] = found
	}

	for i, left := range verdict.Unchecked {
		if !slices.ContainsFunc(blind.Unchecked, func(other finding.Unchecked) bool { return other.Message == left.Message }) {
			verdict.Unchecked[i].Message = "a deployed policy could not be evaluated; " + why
		}
	}

	return verdict
}
