package admission

import (
	"math/big"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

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
