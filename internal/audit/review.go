package audit

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/fleetvet/fleetvet/internal/admission"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/access"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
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

	limited, cancel := context.WithTimeout(ctx, reviewTimeout)
	defer cancel()

	verdict, err := a.reviewer.ReviewStored(limited, doc)
	for _, failure := range verdict.Failures {
		if access.IsRefusal(failure.Cause) {
			return "", failure.Cause
		}
	}

	switch {
	case cmp.Or(err, ctx.Err()) != nil:
		return "", cmp.Or(err, ctx.Err())
	case verdict.Checked:
		a.enter(doc, restate(doc, verdict))

		return "", nil
	case admission.IsAgonesOwned(doc):
		return madeByAgones, nil
	default:
		return notMatched, nil
	}
}

func (a *auditor) enter(doc document.Document, verdict checker.Verdict) {
	a.record(func() {
		a.all.Add(verdict)
		a.found.Objects++
		a.reviewed[doc.Ref()] = true

		if a.isLive() {
			a.found.Files = append(a.found.Files, doc.File)
		}
	})
}

// restate turns the webhook's verdict into findings and gaps, located in the stored object.
func restate(doc document.Document, verdict admission.Verdict) checker.Verdict {
	all := verdict.Aside

	for _, fault := range verdict.Faults {
		all.Findings = append(all.Findings, enforced(fault.Finding, fault.Outcome()))
	}

	for _, failure := range verdict.Failures {
		all.Unchecked = append(all.Unchecked, finding.Unchecked{Reason: finding.NotEvaluated, Message: doc.Title() + ": " + failure.String()})
	}

	if !verdict.Allowed() && !slices.ContainsFunc(all.Findings, denies) {
		group := finding.Group{Namespace: verdict.Failures[0].Checker}
		failed := finding.Finding{Rule: failedRule, Message: verdict.Failures[0].String(), Policy: &finding.Policy{Group: group, Query: failedRule}}
		all.Findings, all.Tallies = append(all.Findings, enforced(failed, string(config.Deny))), append(all.Tallies, finding.Tally{Group: group})
	}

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

// enforced gives a finding its action. It drops what no report reads, since findings stay in memory.
func enforced(found finding.Finding, action string) finding.Finding {
	found.Action, found.Data, found.Key = action, nil, finding.Key{}

	return found
}

func denies(found finding.Finding) bool { return found.Action == string(config.Deny) }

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
