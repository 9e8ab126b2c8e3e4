package verify

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/printable"
	"github.com/fleetvet/fleetvet/internal/triage"
)

func (o Outcome) title() string { return strings.TrimSuffix(o.Group+"/"+o.Name, "/") }

func (o Outcome) sentence() string { return strings.TrimSuffix(o.title()+": "+o.Why, ": ") }

// WriteText lists the tests that did not pass, or all of them, and then counts.
func WriteText(out io.Writer, outcomes []Outcome, listsAll bool) error {
	var text strings.Builder

	for _, one := range outcomes {
		if listsAll || one.Status != Passed {
			label := map[Status]string{Passed: "PASS", Failed: "FAIL", Skipped: "SKIP"}[one.Status]
			fmt.Fprintln(&text, printable.Line(fmt.Sprintf("%s %s:%d: %s", label, one.At.File, one.At.Line, one.sentence())))
		}
	}

	fmt.Fprintf(&text, "%d passed, %d failed, %d skipped\n", Count(outcomes, Passed), Count(outcomes, Failed), Count(outcomes, Skipped))

	_, err := io.WriteString(out, text.String())

	return err
}

// AsResult makes each failure a finding, for the formats of check.
func AsResult(outcomes []Outcome) *triage.Result {
	result, places := &triage.Result{PoliciesOnly: true}, map[finding.Group]int{}

	for _, one := range outcomes {
		group := finding.Group{Input: one.At.File, Namespace: one.Group}
		if _, isKnown := places[group]; !isKnown {
			places[group] = len(result.Tallies)
			result.Files, result.Tallies = append(result.Files, group.Input), append(result.Tallies, finding.Tally{Group: group})
		}

		switch one.Status {
		case Passed:
			result.Tallies[places[group]].Successes++
		case Skipped:
			result.Unchecked = append(result.Unchecked, finding.Unchecked{Reason: finding.NotEvaluated, At: one.At, Message: one.sentence()})
		case Failed:
			result.Findings = append(result.Findings, finding.Finding{
				Rule: one.title(), Severity: finding.Error, Message: one.sentence(), At: one.At,
				Policy: &finding.Policy{Group: group, Query: one.title()},
			})
		}
	}

	result.Files = slices.Compact(result.Files)

	return result
}
