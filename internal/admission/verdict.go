package admission

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/printable"
)

const (
	// maxWarningsLength is the total beyond which the API server cuts every warning short and drops the rest.
	maxWarningsLength = 4096
	// maxDenialLength leaves room in the 32,768 characters of a condition, into which controllers copy a denial.
	maxDenialLength = 16 << 10
	maxLineLength   = 1024
)

// The outcomes of a review.
const (
	OutcomeAllowed = "allowed"
	OutcomeDenied  = "denied"
	OutcomeExempt  = "exempt"
	OutcomeError   = "error"
)

// OutcomeExisting is that of a fault which is admitted because the old object had it.
const OutcomeExisting = "existing"

// Fault is a finding under a constraint.
type Fault struct {
	finding.Finding

	action config.Action
	// Existing says that the object had it before this update.
	Existing bool
	// returning says that it is Existing as a number on its way back within bounds.
	returning bool
	// mayBeWorse says that the old object had its message, but that nothing shows the update to be harmless.
	mayBeWorse bool
	// repeat counts the earlier faults of its rule and rank.
	repeat int
}

func (f Fault) denies() bool { return f.action == config.Deny }

// Outcome is the fault's label in metrics and logs.
func (f Fault) Outcome() string {
	if f.Existing && !f.denies() {
		return OutcomeExisting
	}

	return string(f.action)
}

func (f Fault) String() string {
	line := f.Message + " [" + f.Rule + "]"
	if len(f.Path) > 0 {
		line = f.Path.String() + ": " + line
	}

	return shorten(printable.Text(line))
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

	return shorten(printable.Text(fmt.Sprintf("fleetvet could not evaluate its %s: %s", f.Checker, reason)))
}

// Verdict is the answer to one request.
type Verdict struct {
	// Subject is nil for a request that is exempt whatever its object.
	Subject *Subject
	// Checked is false if the request is exempt, or no constraint matches it.
	Checked  bool
	Faults   []Fault
	Failures []Failure
	// Aside holds what a response has no place for: the findings that triage only counts, the tallies, and what was not checked.
	Aside checker.Verdict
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

	for _, found := range byImportance(v.Faults) {
		if !found.denies() {
			continue
		}

		entry := "\n- " + found.String()
		if found.Fix != "" {
			entry += "\n  fix: " + shorten(printable.Text(found.Fix))
		}

		if found.mayBeWorse {
			entry += "\n  note: The old object had this too. Until it is fixed, an update may only change metadata or lower the replicas."
		}

		entries, faults = append(entries, entry), faults+1
	}

	head := shorten(printable.Text(v.Subject.ref().String())) + " " + v.headline(faults) + ":"

	return head + strings.Join(within(maxDenialLength-len(head), entries, "\n- and %d more; fleetvet check lists them all"), "")
}

func (v Verdict) headline(faults int) string {
	noun := "fault"
	if v.Subject.isUpdate() && !slices.ContainsFunc(v.Faults, func(f Fault) bool { return f.denies() && (f.Existing || f.mayBeWorse) }) {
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
	var lines []string

	for _, failed := range v.Failures {
		if !failed.denies {
			lines = append(lines, failed.String())
		}
	}

	for _, found := range byImportance(v.Faults) {
		switch {
		case found.action != config.Warn:
		case found.Existing:
			lines = append(lines, "as before, "+found.String())
		default:
			lines = append(lines, found.String())
		}
	}

	return within(maxWarningsLength, lines, "and %d more; fleetvet check lists them all")
}

// byImportance puts new faults before old ones, and errors before warnings. Among
// equals each rule's first fault precedes any rule's second, so that one rule cannot crowd out the others.
func byImportance(faults []Fault) []Fault {
	type class struct {
		rule string
		rank int
	}

	sorted, seen := slices.Clone(faults), map[class]int{}

	for i, fault := range sorted {
		key := class{fault.Rule, fault.rank()}
		sorted[i].repeat = seen[key]
		seen[key]++
	}

	slices.SortStableFunc(sorted, func(a, b Fault) int { return cmp.Or(a.rank()-b.rank(), a.repeat-b.repeat) })

	return sorted
}

func (f Fault) rank() (rank int) {
	if f.Existing {
		rank += 2
	}

	if !f.IsError() {
		rank++
	}

	return rank
}

// shorten cuts from the middle, to keep the field at the start and the rule at the end.
func shorten(line string) string {
	if utf8.RuneCountInString(line) <= maxLineLength {
		return line
	}

	const kept = maxLineLength/2 - 2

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
