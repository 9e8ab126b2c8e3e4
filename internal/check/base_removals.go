package check

import (
	"cmp"
	"context"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/diff"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// checkChange counts what cannot be compared with the base, and checks what the change removes or leaves unlisted.
func (r *run) checkChange(ctx context.Context) error {
	if r.countUnbuilt(); r.PoliciesOnly {
		return nil
	}

	r.countUncompared(r.base.Updates, r.base.Unsure)

	builtIn, err := r.builtIn()
	if err != nil {
		return err
	}

	for subject, doc := range r.base.Removed() {
		if subject.Facts, err = builtIn.Removed(ctx, doc); err != nil {
			return doc.Wrap(err)
		}

		r.subjects[builtIn] = append(r.subjects[builtIn], *subject)
	}

	byChange, err := r.checkRemarks(ctx, builtIn)
	for _, findings := range byChange {
		for i, found := range findings {
			findings[i].IsElsewhere = !r.concerns(deploy.Wholly, append(found.Via, found.At)...)
		}

		r.add(checker.Verdict{Findings: findings}, "", deploy.Wholly)
	}

	return err
}

// checkRemarks returns what the built-in rules say of the deletions and the unlisted files.
func (r *run) checkRemarks(ctx context.Context, builtIn checker.Checker) (map[*diff.Change][]finding.Finding, error) {
	remarks, err := r.base.Remarks(ctx)
	findings := map[*diff.Change][]finding.Finding{}

	for change, doc := range remarks {
		verdict, failed := builtIn.Check(ctx, checker.Request{Document: doc, Target: r.target})
		r.relocate(verdict.Findings)
		findings[change], err = verdict.Findings, cmp.Or(err, failed)
	}

	return findings, err
}
