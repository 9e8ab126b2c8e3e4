package check

import (
	"context"
	"slices"

	"github.com/fleetvet/fleetvet/internal/engine"
	"github.com/fleetvet/fleetvet/internal/manifest"
)

// reportFaults stands in for the built-in rules on a document that only the
// user's policies check: it counts it, and reports what could not be read.
func (r *run) reportFaults(ctx context.Context, doc *manifest.Document) {
	findings := r.faults(ctx, doc)

	r.record(func() {
		r.count(doc, false)
		r.result.add(findings)
	})
}

func (r *run) faults(ctx context.Context, doc *manifest.Document) []engine.Finding {
	if len(doc.Faults()) == 0 {
		return nil
	}

	return slices.DeleteFunc(r.evaluate(ctx, doc).Findings, func(finding engine.Finding) bool { return !isUnreadable(finding) })
}

// applyPolicies evaluates the user's policies, or keeps the document for Combine.
func (r *run) applyPolicies(ctx context.Context, doc *manifest.Document) {
	for _, input := range doc.ConftestInputs() {
		switch {
		case input.Role == manifest.RoleUnreadable:
			// A List can pass a limit that none of its items does.
			if input != doc {
				findings := r.faults(ctx, input)
				r.record(func() { r.result.add(findings) })
			}
		case r.Combine:
			r.record(func() { r.inputs = append(r.inputs, input) })
		default:
			verdict, err := r.Policies.Check(ctx, input)
			if err != nil {
				r.fail(input, err)
			}

			r.record(func() { r.result.addVerdict(verdict) })
		}
	}
}

func (r *run) combined(ctx context.Context) error {
	if len(r.inputs) == 0 {
		return nil
	}

	slices.SortFunc(r.inputs, manifest.Compare)

	verdict, err := r.Policies.CheckCombined(ctx, r.inputs)
	r.result.addVerdict(verdict)

	return err
}
