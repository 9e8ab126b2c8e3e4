package admission

import (
	"cmp"
	"context"
	"math/big"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// compare applies admission.existing to the faults that the old object had too.
func (r *review) compare(ctx context.Context, one task, faults []Fault) {
	if one.old == nil || len(faults) == 0 {
		return
	}

	before, err := one.old.wait(ctx)
	if err != nil {
		// No fault can then be shown to be old, and the user should know why.
		r.Failures = append(r.Failures, Failure{Checker: one.Name() + " on the old object", Cause: err})

		return
	}

	markExisting(faults, before.Findings)

	isHarmless := sync.OnceValue(r.Subject.isHarmless)

	for i := range faults {
		fault := &faults[i]

		// Without a path there is no value to compare, and "too many replicas" reads the same for 101 and for 5,000.
		isPathless := fault.Policy != nil && len(fault.Path) == 0
		if fault.Existing && isPathless && !isHarmless() {
			fault.Existing, fault.mayBeWorse = false, true
		}

		if fault.Existing {
			fault.action = milder(fault.action, r.admission.Existing())
		}

		// A subresource changes few fields, so it does not answer for the faults that it left alone.
		fault.IsOld = fault.Existing && !fault.returning && !isPathless && r.Subject.Request.SubResource != ""
	}
}

// isHarmless reports whether an update changes nothing but metadata and status, or lowers the replicas.
func (s *Subject) isHarmless() bool {
	content := func(doc document.Document) *ast.Term {
		return terms.Without(terms.Without(ast.NewTerm(doc.Value), "metadata"), "status")
	}
	// A Scale omits 0.
	replicas := func(object *ast.Term) (int, bool) {
		return terms.Int(cmp.Or(terms.At(object, "spec", "replicas"), ast.InternedTerm(0)))
	}

	object, old := content(s.object), content(*s.previous())
	now, isNumber := replicas(object)
	before, wasNumber := replicas(old)

	if isNumber && wasNumber && now < before {
		object, old = terms.Without(object, "spec", "replicas"), terms.Without(old, "spec", "replicas")
	}

	return object.Equal(old)
}

// markExisting marks the faults that the old object had too, and the numbers that are still out of
// bounds but no further out than before. Denying those would trap an object that has to come back in steps.
func markExisting(faults []Fault, before []finding.Finding) {
	keys := make([]finding.Key, len(faults))
	for i, fault := range faults {
		keys[i] = fault.Key
	}

	excesses := map[breach]*big.Int{}

	for _, earlier := range before {
		if key, excess := breachOf(earlier); excess != nil {
			excesses[key] = excess
		}
	}

	for i, same := range finding.Pair(keys, finding.Keys(before)) {
		key, excess := breachOf(faults[i].Finding)
		faults[i].returning = same < 0 && excesses[key] != nil && excess.Cmp(excesses[key]) <= 0
		faults[i].Existing = same >= 0 || faults[i].returning
	}
}

// breach is a rule's minimum or maximum, broken at one field.
type breach struct{ rule, field, bound string }

// breachOf also returns a number that grows with the distance from the bound, or nil for any other finding.
func breachOf(found finding.Finding) (breach, *big.Int) {
	data := ast.NewTerm(found.Data)

	excess, isBounded := new(big.Int).SetString(terms.Text(data, "value"), 10)
	if !isBounded {
		return breach{}, nil
	}

	bound := terms.Text(data, "bound")
	if bound == "min" {
		excess.Neg(excess)
	}

	return breach{rule: found.Rule, field: found.Key.Field, bound: bound}, excess
}
