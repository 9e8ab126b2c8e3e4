package admission

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/report"
)

const (
	// maxWarningsLength is the total beyond which the API server cuts every warning short and drops the rest.
	maxWarningsLength = 4096
	maxWarningLength  = 1024
	// maxDenialLength holds some thousand faults.
	maxDenialLength = 256 << 10
)

// The outcomes of a review.
const (
	OutcomeAllowed = "allowed"
	OutcomeDenied  = "denied"
	OutcomeExempt  = "exempt"
	OutcomeError   = "error"
)

// Fault is a finding under a constraint.
type Fault struct {
	finding.Finding

	action config.Action
	// Existing says that the object had it before this update.
	Existing bool
	// returning says that it is Existing as a number on its way back within bounds.
	returning bool
}

func (f Fault) denies() bool { return f.action == config.Deny && !f.Existing }

// Outcome is the fault's label in metrics and logs.
func (f Fault) Outcome() string {
	if f.Existing {
		return "existing"
	}

	return string(f.action)
}

func (f Fault) String() string {
	line := f.Message + " [" + f.Rule + "]"
	if len(f.Path) > 0 {
		line = f.Path.String() + ": " + line
	}

	return report.Printable(line)
}

// Failure is a checker that gave no answer.
type Failure struct {
	Checker string
	Cause   error
	denies  bool
}

func (f Failure) String() string {
	reason := f.Cause.Error()
	if errors.Is(f.Cause, context.DeadlineExceeded) {
		reason = "the request's timeout ran out"
	}

	return report.Printable(fmt.Sprintf("fleetvet could not evaluate its %s: %s", f.Checker, reason))
}

// Verdict is the answer to one request.
type Verdict struct {
	// Subject is nil for a request that changes no configuration.
	Subject *Subject
	// Checked is false if the request is exempt, or no constraint matches it.
	Checked  bool
	Faults   []Fault
	Failures []Failure
}

// Outcome is the request's label in metrics and logs.
func (v Verdict) Outcome() string {
	switch {
	case !v.Checked:
		return OutcomeExempt
	case len(v.Failures) > 0:
		return OutcomeError
	case slices.ContainsFunc(v.Faults, Fault.denies):
		return OutcomeDenied
	default:
		return OutcomeAllowed
	}
}

// Allowed reports whether the request is admitted.
func (v Verdict) Allowed() bool {
	return !slices.ContainsFunc(v.Faults, Fault.denies) && !slices.ContainsFunc(v.Failures, func(f Failure) bool { return f.denies })
}

// Response words the verdict for the API server.
func (v Verdict) Response(request *admissionv1.AdmissionRequest) *admissionv1.AdmissionResponse {
	response := &admissionv1.AdmissionResponse{UID: request.UID, Allowed: v.Allowed(), Warnings: v.warnings()}
	if response.Allowed {
		return response
	}

	// Under 422 with causes kubectl would hide the message and the webhook's name.
	response.Result = &metav1.Status{
		Status: metav1.StatusFailure, Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden, Message: v.denial(),
	}
	if !slices.ContainsFunc(v.Faults, Fault.denies) {
		response.Result.Code, response.Result.Reason = http.StatusInternalServerError, metav1.StatusReasonInternalError
	}

	return response
}

func (v Verdict) denial() string {
	var entries []string

	for _, failed := range v.Failures {
		if failed.denies {
			entries = append(entries, "\n- "+failed.String())
		}
	}

	faults := 0

	for _, found := range v.Faults {
		if !found.denies() {
			continue
		}

		entry := "\n- " + found.String()
		if found.Fix != "" {
			entry += "\n  fix: " + report.Printable(found.Fix)
		}

		entries, faults = append(entries, entry), faults+1
	}

	entries = within(maxDenialLength, entries, "\n- and %d more")

	return report.Printable(v.Subject.title()) + " " + v.headline(faults) + ":" + strings.Join(entries, "")
}

func (v Verdict) headline(faults int) string {
	noun := "fault"
	if v.Subject.isUpdate() {
		noun = "new fault"
	}

	switch faults {
	case 0:
		return "could not be checked"
	case 1:
		return "has 1 " + noun
	default:
		return fmt.Sprintf("has %d %ss", faults, noun)
	}
}

// warnings are a line each, since the API server drops one that holds a line break.
func (v Verdict) warnings() []string {
	var fresh, existing []string

	for _, failed := range v.Failures {
		if !failed.denies {
			fresh = append(fresh, shorten(failed.String()))
		}
	}

	for _, found := range v.Faults {
		switch {
		case found.action == config.DryRun || found.denies():
		case found.Existing && !found.returning && v.Subject.isScale():
			// Policies written for the parent miss its fields in every Scale.
		case found.Existing:
			existing = append(existing, shorten("as before, "+found.String()))
		default:
			fresh = append(fresh, shorten(found.String()))
		}
	}

	return within(maxWarningsLength, append(fresh, existing...), "and %d more; fleetvet check lists them all")
}

// shorten cuts from the middle, to keep the field at the start and the rule at the end.
func shorten(line string) string {
	if utf8.RuneCountInString(line) <= maxWarningLength {
		return line
	}

	const kept = maxWarningLength/2 - 2

	chars := []rune(line)

	return string(chars[:kept]) + "..." + string(chars[len(chars)-kept:])
}

// within keeps the first entry and those that fit the limit, and counts the rest in a last one.
func within(limit int, entries []string, rest string) []string {
	limit -= len(fmt.Sprintf(rest, len(entries)))

	for i, entry := range entries {
		if limit -= utf8.RuneCountInString(entry); limit < 0 && i > 0 {
			return append(entries[:i], fmt.Sprintf(rest, len(entries)-i))
		}
	}

	return entries
}
