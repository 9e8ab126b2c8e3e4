package webhook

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
	"github.com/fleetvet/fleetvet/internal/engine"
	"github.com/fleetvet/fleetvet/internal/report"
)

const (
	// maxWarningsLength is the total beyond which the API server cuts every warning short and drops the rest.
	maxWarningsLength = 4096
	maxWarningLength  = 1024
	// maxDenialLength holds some thousand faults.
	maxDenialLength = 256 << 10
)

// fault is a finding under a constraint.
type fault struct {
	engine.Finding

	action config.Action
	// inherited says that the object had it before this update.
	inherited bool
	// returning says that it is inherited as a number on its way back within bounds.
	returning bool
}

func (f fault) denies() bool { return f.action == config.Deny && !f.inherited }

// outcome is the fault's label in metrics and logs.
func (f fault) outcome() string {
	if f.inherited {
		return "existing"
	}

	return string(f.action)
}

func (f fault) String() string {
	line := f.Message + " [" + f.Rule + "]"
	if len(f.Path) > 0 {
		line = f.Path.String() + ": " + line
	}

	return report.Printable(line)
}

// failure is a judge that gave no answer.
type failure struct {
	judge  string
	cause  error
	denies bool
}

func (f failure) String() string {
	reason := f.cause.Error()
	if errors.Is(f.cause, context.DeadlineExceeded) {
		reason = "the request's timeout ran out"
	}

	return report.Printable(fmt.Sprintf("fleetvet could not evaluate its %s: %s", f.judge, reason))
}

// verdict is the answer to one request.
type verdict struct {
	// subject is nil for a request that changes no configuration.
	subject *subject
	// judged is false if the request is exempt, or no constraint matches it.
	judged   bool
	faults   []fault
	failures []failure
}

// outcome is the request's label in metrics and logs.
func (v verdict) outcome() string {
	switch {
	case !v.judged:
		return outcomeExempt
	case len(v.failures) > 0:
		return outcomeError
	case slices.ContainsFunc(v.faults, fault.denies):
		return outcomeDenied
	default:
		return outcomeAllowed
	}
}

func (v verdict) allowed() bool {
	return !slices.ContainsFunc(v.faults, fault.denies) && !slices.ContainsFunc(v.failures, func(f failure) bool { return f.denies })
}

func (v verdict) response(request *admissionv1.AdmissionRequest) *admissionv1.AdmissionResponse {
	response := &admissionv1.AdmissionResponse{UID: request.UID, Allowed: v.allowed(), Warnings: v.warnings()}
	if response.Allowed {
		return response
	}

	// Under 422 with causes kubectl would hide the message and the webhook's name.
	response.Result = &metav1.Status{
		Status: metav1.StatusFailure, Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden, Message: v.denial(),
	}
	if !slices.ContainsFunc(v.faults, fault.denies) {
		response.Result.Code, response.Result.Reason = http.StatusInternalServerError, metav1.StatusReasonInternalError
	}

	return response
}

func (v verdict) denial() string {
	var entries []string

	for _, failed := range v.failures {
		if failed.denies {
			entries = append(entries, "\n- "+failed.String())
		}
	}

	faults := 0

	for _, found := range v.faults {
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

	return report.Printable(v.subject.title()) + " " + v.headline(faults) + ":" + strings.Join(entries, "")
}

func (v verdict) headline(faults int) string {
	noun := "fault"
	if v.subject.isUpdate() {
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
func (v verdict) warnings() []string {
	var fresh, inherited []string

	for _, failed := range v.failures {
		if !failed.denies {
			fresh = append(fresh, shorten(failed.String()))
		}
	}

	for _, found := range v.faults {
		switch {
		case found.action == config.DryRun || found.denies():
		case found.inherited && !found.returning && v.subject.isScale():
			// Policies written for the parent miss its fields in every Scale.
		case found.inherited:
			inherited = append(inherited, shorten("as before, "+found.String()))
		default:
			fresh = append(fresh, shorten(found.String()))
		}
	}

	return within(maxWarningsLength, append(fresh, inherited...), "and %d more; fleetvet check lists them all")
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
