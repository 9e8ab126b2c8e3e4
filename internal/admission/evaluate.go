package admission

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// review is the work on one request.
type review struct {
	*Reviewer
	Verdict
	running *sync.WaitGroup
}

// apply adds a checker's faults to the verdict. If the checker fails, the request
// is treated as strictly as any of its findings could have been.
func (r *review) apply(ctx context.Context, one checker.Checker, strictest config.Action) {
	findings, err := r.evaluate(ctx, one, r.Subject.object)
	if err != nil {
		denies := strictest == config.Deny && !r.failsOnOld(ctx, one)
		r.Failures = append(r.Failures, Failure{Checker: one.Name(), Cause: err, denies: denies})

		return
	}

	slices.SortFunc(findings, func(a, b finding.Finding) int {
		return cmp.Or(fieldpath.Compare(a.Path, b.Path), finding.Compare(a, b))
	})

	var faults []Fault

	for _, found := range findings {
		action := r.Subject.action(r.constraints(found.Rule, found.Severity, found.Policy != nil))

		// The configuration can soften a Gatekeeper Constraint, and never harden it.
		if own := enforcementOf(found); own != "" && own.Compare(action) < 0 {
			action = own
		}

		if action != "" && !r.config.WaivesRequest(found, r.Subject.title(), time.Now()) {
			faults = append(faults, Fault{Finding: found, action: action})
		}
	}

	// A template reads the old object itself. One about who may update would also object to the old object, and so never deny.
	if len(faults) > 0 && enforcementOf(faults[0].Finding) == "" && r.Subject.previous() != nil {
		before, err := r.evaluate(ctx, one, *r.Subject.previous())
		if err != nil {
			// No fault can then be shown to be old, and the user should know why.
			r.Failures = append(r.Failures, Failure{Checker: one.Name() + " on the old object", Cause: err})
		}

		markExisting(faults, before)
	}

	r.Faults = append(r.Faults, faults...)
}

// enforcementOf returns the action of the Gatekeeper Constraint that gave a finding, or "".
func enforcementOf(found finding.Finding) config.Action {
	if found.Policy == nil {
		return ""
	}

	return config.Action(found.Policy.Enforcement)
}

// failsOnOld reports whether the checker fails on the old object too. Denying would then trap it.
func (r *review) failsOnOld(ctx context.Context, one checker.Checker) bool {
	if r.Subject.previous() == nil {
		return false
	}

	_, err := r.evaluate(ctx, one, *r.Subject.previous())

	return err != nil && ctx.Err() == nil
}

// evaluate returns when the context ends, even from inside a builtin that cannot be interrupted.
func (r *review) evaluate(ctx context.Context, one checker.Checker, doc document.Document) ([]finding.Finding, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}

	var (
		verdict checker.Verdict
		done    = make(chan error, 1)
	)

	r.running.Go(func() {
		var err error

		// A crash or a dropped connection would admit the object under failurePolicy Ignore.
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("panic: %v", cause)
			}

			done <- err
		}()

		verdict, err = one.Check(ctx, checker.Request{Document: doc, Target: r.target, Admission: &checker.Admission{AdmissionRequest: r.Subject.Request}, Old: r.Subject.previous})
		if doc.Class == document.Unreadable && verdict.Unreadable != nil {
			err = errors.New("the object cannot be read")
		}
	})

	select {
	case err := <-done:
		if err != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}

		return verdict.Findings, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
