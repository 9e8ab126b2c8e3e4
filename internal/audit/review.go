package audit

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/fleetvet/fleetvet/internal/admission"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/access"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/secret"
)

// reviewTimeout is the longest that an API server lets any webhook take.
const reviewTimeout = 30 * time.Second

// failedRule is the id under which an object is denied because a checker failed on it.
const failedRule = "fleetvet/evaluation"

// review records what the webhook would answer, or returns why it would not check the object.
func (a *auditor) review(ctx context.Context, doc document.Document) (Exemption, error) {
	switch {
	case !a.Namespaces.covers(doc.Namespace()):
		return notChosen, nil
	case !a.isSelected(doc.Namespace()):
		return notMatched, nil
	case doc.Text("metadata", "deletionTimestamp") != "":
		return beingDeleted, nil
	}

	var aside remarks

	limited, cancel := context.WithTimeout(context.WithValue(ctx, remarksKey{}, &aside), reviewTimeout)
	defer cancel()

	verdict, err := a.reviewer.Review(limited, a.creation(doc), &sync.WaitGroup{})
	for _, failure := range verdict.Failures {
		if access.IsRefusal(failure.Cause) {
			return "", failure.Cause
		}
	}

	switch {
	case cmp.Or(err, ctx.Err()) != nil:
		return "", cmp.Or(err, ctx.Err())
	case verdict.Checked:
		a.enter(doc, restate(doc, verdict, aside.take()))

		return "", nil
	case isAgonesOwned(doc):
		return madeByAgones, nil
	default:
		return notMatched, nil
	}
}

func (a *auditor) enter(doc document.Document, verdict checker.Verdict) {
	var secrets secret.Set

	secrets.Learn(doc)

	for i, left := range verdict.Unchecked {
		verdict.Unchecked[i].Message = secrets.Output(left.Message)
	}

	a.record(func() {
		a.found.Findings, a.found.Tallies = append(a.found.Findings, verdict.Findings...), append(a.found.Tallies, verdict.Tallies...)
		a.found.Unchecked = append(a.found.Unchecked, verdict.Unchecked...)
		a.found.Objects++
		a.reviewed[doc.Ref()] = true

		if a.isLive() {
			a.found.Files = append(a.found.Files, doc.File)
		}
	})
}

// restate adds the webhook's verdict to the checkers' remarks, and moves it all from the request to the stored object.
func restate(doc document.Document, verdict admission.Verdict, all checker.Verdict) checker.Verdict {
	for _, fault := range verdict.Faults {
		all.Findings = append(all.Findings, enforced(fault.Finding, fault.Outcome()))
	}

	for _, failure := range verdict.Failures {
		all.Unchecked = append(all.Unchecked, finding.Unchecked{Reason: finding.NotEvaluated, Message: doc.Title() + ": " + failure.String()})
	}

	if !verdict.Allowed() && !slices.ContainsFunc(all.Findings, finding.Finding.IsError) {
		group := finding.Group{Namespace: verdict.Failures[0].Checker}
		failed := finding.Finding{Rule: failedRule, Message: verdict.Failures[0].String(), Policy: &finding.Policy{Group: group, Query: failedRule}}
		all.Findings, all.Tallies = append(all.Findings, enforced(failed, string(config.Deny))), append(all.Tallies, finding.Tally{Group: group})
	}

	all.Findings = append(all.Findings, verdict.Counted...)

	for i := range all.Findings {
		found := &all.Findings[i]
		found.Object, found.At, found.Via = doc.Ref(), bare(doc.Locate(found.Path)), nil

		if found.Policy != nil {
			policy := *found.Policy
			policy.Input, found.Policy = doc.File, &policy
		}
	}

	for i := range all.Unchecked {
		all.Unchecked[i].At, all.Unchecked[i].Object = bare(doc.Locate(nil)), doc.Ref()
	}

	for i := range all.Tallies {
		all.Tallies[i].Input = doc.File
	}

	return all
}

// enforced gives a finding the severity of its action. It drops what no report reads, since findings stay in memory.
func enforced(found finding.Finding, action string) finding.Finding {
	found.Action, found.Severity, found.Data, found.Key = action, finding.Warning, nil, finding.Key{}
	if action == string(config.Deny) {
		found.Severity = finding.Error
	}

	return found
}

// bare drops the source line, which in compact JSON may hold a neighbouring Secret, and the ignore comments, which no webhook sees.
func bare(at finding.Location) finding.Location {
	return finding.Location{File: at.File, Position: finding.Position{Line: at.Line, Column: at.Column}, Note: at.Note}
}

// validate returns false for a document that is no object, with an error unless it is an empty List.
func validate(doc document.Document) (bool, error) {
	switch {
	case doc.Class == document.Object:
		return true, nil
	case doc.YAML.IsEmptyList:
		return false, nil
	case doc.Class == document.Unreadable:
		return false, errors.New(doc.Notes.Faults[0].Reason)
	default:
		return false, errors.New("this is no stored object, since it lacks apiVersion or kind; give the output of kubectl get -o yaml or -o json")
	}
}

// remarks collects what the checkers say of one object beside their findings. An admission response has no place for it.
type remarks struct {
	// A checker that has timed out may still write.
	mutex   sync.Mutex
	verdict checker.Verdict
}

type remarksKey struct{}

func (r *remarks) add(verdict checker.Verdict) {
	r.mutex.Lock()
	defer r.mutex.Unlock()

	r.verdict.Unchecked, r.verdict.Tallies = append(r.verdict.Unchecked, verdict.Unchecked...), append(r.verdict.Tallies, verdict.Tallies...)
}

func (r *remarks) take() (verdict checker.Verdict) {
	r.mutex.Lock()
	defer r.mutex.Unlock()

	verdict, r.verdict = r.verdict, checker.Verdict{}

	return verdict
}

// recorded is a checker that leaves its remarks in the context of the review.
type recorded struct{ checker.Checker }

// Check implements checker.Checker.
func (c recorded) Check(ctx context.Context, request checker.Request) (checker.Verdict, error) {
	verdict, err := c.Checker.Check(ctx, request)
	if aside, ok := ctx.Value(remarksKey{}).(*remarks); ok {
		aside.add(verdict)
	}

	return verdict, err
}
