package admission

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/secret"
	"github.com/fleetvet/fleetvet/internal/triage"
)

// headStartShare gives the new object a quarter of the time to itself. After that the old one is evaluated beside it.
const headStartShare = 4

// review is the work on one request.
type review struct {
	*Reviewer
	Verdict
	policy  triage.Policy
	running *sync.WaitGroup
}

// task is one checker's part of a review.
type task struct {
	checker.Checker
	// strictest is the most that one of its findings could do to the request.
	strictest config.Action
	// old is nil if the old object cannot change the verdict.
	current, old *evaluation
}

// run starts the checkers side by side, so that one which never ends takes no time from the others, nor from the old object.
func (r *review) run(ctx context.Context, tasks []task) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	headStart := ctx

	if deadline, isLimited := ctx.Deadline(); isLimited && r.Subject.isUpdate() {
		var stop context.CancelFunc

		headStart, stop = context.WithTimeout(ctx, time.Until(deadline)/headStartShare)
		defer stop()
	}

	for i, one := range tasks {
		tasks[i].current = r.start(ctx, one.Checker, r.Subject.object)
	}

	for i, one := range tasks {
		verdict, err := one.current.wait(headStart)
		if (err != nil || isComparable(verdict.Findings)) && r.Subject.previous() != nil {
			tasks[i].old = r.start(ctx, one.Checker, *r.Subject.previous())
		}
	}

	for _, one := range tasks {
		r.apply(ctx, one)
	}
}

// apply adds a checker's faults to the verdict. If the checker fails, the request
// is treated as strictly as any of its findings could have been.
func (r *review) apply(ctx context.Context, one task) {
	verdict, err := one.current.wait(ctx)
	if err != nil {
		denies := one.strictest == config.Deny && (r.admission.Existing() == config.Deny || !one.failsOnOld(ctx) || !r.Subject.isHarmless())
		r.Failures = append(r.Failures, Failure{Checker: one.Name(), Cause: err, denies: denies})

		return
	}

	faults := r.decide(r.enforce(verdict.Findings))
	if len(faults) > 0 && isComparable(verdict.Findings) {
		r.markWholeObjectFaults(ctx, one, faults)
		faults = r.decide(faults)
		r.compare(ctx, one, faults)
	}

	r.Faults = append(r.Faults, r.decide(faults)...)
	r.Aside.Add(checker.Verdict{Tallies: verdict.Tallies, Unchecked: verdict.Unchecked})
}

// enforce gives each finding the action of the strictest constraint that matches the request.
func (r *review) enforce(findings []finding.Finding) []Fault {
	slices.SortFunc(findings, func(a, b finding.Finding) int {
		return cmp.Or(fieldpath.Compare(a.Path, b.Path), finding.Compare(a, b))
	})

	faults := make([]Fault, len(findings))

	for i, found := range findings {
		// The constraints depend on the configured severity, which Decide fills in.
		found.Object = r.Subject.ref()
		found = r.policy.Decide(found)
		action := r.Subject.action(r.constraints(found.Rule, found.Severity, found.Policy != nil))

		// The configuration can soften a Gatekeeper Constraint, and never harden it.
		if own := enforcementOf(found); own != "" {
			action = milder(own, action)
		}

		found.IsUnmatched = action == ""
		faults[i] = Fault{Finding: found, action: action}
	}

	return faults
}

// decide returns the faults that triage reports, and sets the others aside to be counted.
func (r *review) decide(faults []Fault) (reported []Fault) {
	for _, fault := range faults {
		if fault.Finding = r.policy.Decide(fault.Finding); fault.Disposition == finding.Reported {
			reported = append(reported, fault)
		} else {
			r.Aside.Findings = append(r.Aside.Findings, fault.Finding)
		}
	}

	return reported
}

func milder(a, b config.Action) config.Action {
	if a.Compare(b) < 0 {
		return a
	}

	return b
}

// isComparable is false for the findings of templates, which read the old object themselves.
// One about who may update would also object to the old object, and so never deny.
func isComparable(findings []finding.Finding) bool {
	return len(findings) > 0 && enforcementOf(findings[0]) == ""
}

// enforcementOf returns the action of the Gatekeeper Constraint that gave a finding, or "".
func enforcementOf(found finding.Finding) config.Action {
	if found.Policy == nil {
		return ""
	}

	return config.Action(found.Policy.Enforcement)
}

// failsOnOld reports whether the checker fails on the old object too. Denying a harmless update would then trap it.
func (t task) failsOnOld(ctx context.Context) bool {
	if t.old == nil {
		return false
	}

	_, err := t.old.wait(ctx)

	return err != nil && !errors.Is(err, context.Canceled)
}

// withholdSecrets edits the verdict, which goes to the user, to the logs, and into the status of a controller's object.
func (r *review) withholdSecrets() {
	if r.Faults == nil && r.Failures == nil && r.Aside.Unchecked == nil {
		return
	}

	var secrets secret.Set
	if secrets.Learn(r.Subject.object); r.Subject.Kind.Kind == "Secret" && r.Subject.previous() != nil {
		secrets.Learn(*r.Subject.previous())
	}

	for i, fault := range r.Faults {
		r.Faults[i].Finding = secrets.Finding(fault.Finding)
	}

	for i, left := range r.Aside.Unchecked {
		r.Aside.Unchecked[i].Message = secrets.Output(left.Message)
	}

	for i, failed := range r.Failures {
		if text := secrets.Output(failed.Cause.Error()); text != failed.Cause.Error() {
			r.Failures[i].Cause = errors.New(text)
		}
	}
}
