package check

import (
	"fmt"
	"slices"
	"time"

	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// waive marks the findings that a waiver in force covers, and notes each waiver that is expired or unused.
func (r *Result) waive(waivers []*config.Waiver, now time.Time) {
	for _, waiver := range waivers {
		isUsed := false

		for i := range r.Findings {
			if !waiver.Matches(r.Findings[i]) {
				continue
			}

			if isUsed = true; !waiver.HasExpired(now) {
				r.Findings[i].Suppressed = finding.ByWaiver
			}
		}

		subject := fmt.Sprintf("%s: the waiver for %s", waiver.Place, waiver.Rule)

		switch {
		case waiver.HasExpired(now):
			r.Notes = append(r.Notes, subject+" expired after "+waiver.LastDay())
		case !isUsed && r.couldUse(waiver):
			r.Notes = append(r.Notes, subject+" matches no finding of this run")
		}
	}
}

// couldUse is false if the run left out the waiver's rule or its files.
func (r *Result) couldUse(waiver *config.Waiver) bool {
	if r.PoliciesOnly && !slices.ContainsFunc(r.OwnRules, waiver.Names) {
		return false
	}

	return waiver.Paths == nil || slices.ContainsFunc(r.Files, waiver.Covers) || !waiver.HasFiles()
}
