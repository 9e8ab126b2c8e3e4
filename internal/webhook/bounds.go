package webhook

import (
	"math/big"
	"regexp"
	"strings"
)

// beyondBound is how policies/lib/house.rego words a number out of bounds. The
// message has the number even where the object leaves it out, as a Scale does 0.
var beyondBound = regexp.MustCompile(`^\w+ (-?\d+) is (above the maximum|below the minimum) of `)

// breach is a bound of a house rule that is broken at one place.
type breach struct{ rule, place, side string }

// breach also returns a number that grows with the distance from the bound, or nil for any other fault.
func (o occurrence) breach() (breach, *big.Int) {
	parts := beyondBound.FindStringSubmatch(o.message)
	if parts == nil || !strings.HasPrefix(o.rule, "house/") {
		return breach{}, nil
	}

	excess, _ := new(big.Int).SetString(parts[1], 10)
	if strings.HasPrefix(parts[2], "below") {
		excess.Neg(excess)
	}

	return breach{rule: o.rule, place: o.place, side: parts[2]}, excess
}

// markReturning marks the numbers that are still out of bounds, but no further out than before.
// Denying those would trap an object that has to come back in steps.
func markReturning(faults []fault, before []occurrence, now func(fault) occurrence) {
	excesses := map[breach]*big.Int{}

	for _, earlier := range before {
		if key, excess := earlier.breach(); excess != nil {
			excesses[key] = excess
		}
	}

	for i := range faults {
		if key, excess := now(faults[i]).breach(); excesses[key] != nil && excess.Cmp(excesses[key]) <= 0 {
			faults[i].inherited, faults[i].returning = true, true
		}
	}
}
