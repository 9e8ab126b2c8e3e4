package webhook

import (
	"crypto/sha256"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/engine"
	"github.com/fleetvet/fleetvet/internal/manifest"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// occurrence is a finding in terms that survive an update.
type occurrence struct {
	rule, place, message string
	// value is zero for a field that is missing.
	value digest
	// composite marks a map or a list.
	composite bool
}

// likenesses each blank out what may differ between a fault and its former
// self. The stricter comes first, so that an old fault excuses its own successor.
var likenesses = []func(occurrence) occurrence{
	func(o occurrence) occurrence {
		// Any edit below a map or a list changes its value, so there the message stands for the fault.
		if o.composite {
			o.value = digest{}
		}

		return o
	},
	func(o occurrence) occurrence {
		// A message may quote an index or a neighbour that has changed.
		o.message = ""

		return o
	},
}

// markInherited marks the faults that the old object had too: the same rule
// and value at the same place. Each old finding excuses one fault, no more.
func markInherited(faults []fault, object *manifest.Document, before []engine.Finding, old *manifest.Document) {
	if len(before) == 0 {
		return
	}

	values := digests{}

	unclaimed := make([]occurrence, len(before))
	for i, finding := range before {
		unclaimed[i] = values.occurrence(finding, old)
	}

	now := func(f fault) occurrence { return values.occurrence(f.Finding, object) }

	for _, likeness := range likenesses {
		alike := map[occurrence][]occurrence{}
		for _, earlier := range unclaimed {
			alike[likeness(earlier)] = append(alike[likeness(earlier)], earlier)
		}

		for i := range faults {
			if key := likeness(now(faults[i])); !faults[i].inherited && len(alike[key]) > 0 {
				alike[key], faults[i].inherited = alike[key][1:], true
			}
		}

		unclaimed = nil
		for _, rest := range alike {
			unclaimed = append(unclaimed, rest...)
		}
	}

	markReturning(faults, unclaimed, now)
}

// digests remembers values, since many findings can point at one large map.
type digests map[ast.Value]digest

// occurrence follows a finding's path. A list entry goes by its name, and
// entries without one share a place, so that an insertion moves no fault.
func (d digests) occurrence(finding engine.Finding, doc *manifest.Document) occurrence {
	var place strings.Builder

	value := doc.Value

	for _, step := range finding.Path {
		if value != nil {
			value, _ = value.Find(ast.Ref{step})
		}

		if _, isKey := step.Value.(ast.String); isKey {
			place.WriteString("." + step.String())
		} else {
			place.WriteString("[" + ast.String(terms.Text(ast.NewTerm(value), "name")).String() + "]")
		}
	}

	found := occurrence{rule: finding.Rule, place: place.String(), message: finding.Message}

	if value != nil {
		if _, known := d[value]; !known {
			d[value] = sha256.Sum256([]byte(value.String()))
		}

		found.value, found.composite = d[value], !ast.IsScalar(value)
	}

	return found
}
