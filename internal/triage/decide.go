// Package triage decides what becomes of each finding and each gap, merges what is repeated, and counts the rest.
package triage

import (
	"fmt"
	"slices"
	"time"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Policy holds what the user has said about findings.
type Policy struct {
	Config *config.Config
	Now    time.Time
	// IsAdmission says that the objects are in no file, so that neither a comment nor a waiver with paths applies.
	IsAdmission bool
}

// Decide returns a finding with its disposition. It is the only code that keeps a checker's finding from being reported.
func (p Policy) Decide(found finding.Finding) finding.Finding {
	isOn := true

	// The built-in rules know their severities, and those that are off are not run.
	if found.Policy != nil {
		if found.Severity, isOn = p.Config.Severity(catalog.Rule{ID: found.Rule, Severity: found.Severity, Own: true}); found.Policy.IsFailure {
			found.Severity = finding.Error
		}
	}

	ignores := func(at finding.Location) bool { return slices.Contains(at.Ignores, found.Rule) }

	switch {
	case !isOn:
		found.Disposition = finding.Off
	case found.IsElsewhere:
		found.Disposition = finding.Elsewhere
	case found.IsUnmatched:
		found.Disposition = finding.Unmatched
	case found.IsForAnotherChart:
		found.Disposition = finding.Shared
	case found.IsUpstream && !found.IsError() && found.Policy == nil && found.Basis != finding.OnSettings:
		found.Disposition = finding.Upstream
	case found.Gap != nil:
		found.Disposition = finding.Uncertain
	case !p.IsAdmission && (ignores(found.At) || slices.ContainsFunc(found.Via, ignores)):
		found.Disposition = finding.Commented
	case p.waives(found):
		found.Disposition = finding.Waived
	case found.IsOld:
		found.Disposition = finding.Existing
	}

	return found
}

// DecideGap is Decide for something that was not checked.
func (p Policy) DecideGap(left finding.Unchecked) finding.Unchecked {
	switch {
	case left.Reason.Harmless:
	case p.waives(asFinding(left)):
		left.Disposition = finding.Waived
	case left.IsOld:
		left.Disposition = finding.Existing
	}

	return left
}

// asFinding returns what a waiver's conditions are held against.
func asFinding(left finding.Unchecked) finding.Finding {
	return finding.Finding{Rule: left.Reason.Rule(), Object: left.Object, At: left.At}
}

func (p Policy) waives(found finding.Finding) bool {
	return slices.ContainsFunc(p.Config.WaiversFor(found), func(waiver *config.Waiver) bool {
		return !waiver.HasExpired(p.Now) && (waiver.Paths == nil || !p.IsAdmission)
	})
}

// waiverNotes names each waiver that is expired, or that matches nothing although the run had its rule and its files.
func (p Policy) waiverNotes(r *Result) (notes []string) {
	if len(p.Config.Waivers) == 0 {
		return nil
	}

	isUsed, hasFile := map[*config.Waiver]bool{}, map[*config.Waiver]bool{}
	use := func(found finding.Finding) {
		for _, waiver := range p.Config.WaiversFor(found) {
			isUsed[waiver] = true
		}
	}

	for _, found := range r.Findings {
		use(found)
	}

	for _, left := range r.Unchecked {
		use(asFinding(left))
	}

	for i := 0; i < len(r.Files) && len(isUsed) < len(p.Config.Waivers); i++ {
		for _, waiver := range p.Config.WaiversAt(r.Files[i]) {
			hasFile[waiver] = hasFile[waiver] || waiver.Covers(r.Files[i])
		}
	}

	for _, waiver := range p.Config.Waivers {
		subject := fmt.Sprintf("%s: the waiver for %s", waiver.Place, waiver.Rule)

		switch {
		case waiver.HasExpired(p.Now):
			notes = append(notes, subject+" expired after "+waiver.LastDay())
		case isUsed[waiver]:
		case r.PoliciesOnly && !slices.ContainsFunc(r.OwnRules, waiver.Names):
		case waiver.Paths == nil || hasFile[waiver] || !waiver.HasFiles():
			notes = append(notes, subject+" matches no finding of this run")
		}
	}

	return notes
}
