package check

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/triage"
)

// relocate moves each finding in a fetched file to the user's own line that leads to it.
func (r *run) relocate(findings []finding.Finding) {
	for i, found := range findings {
		if files.IsFetched(found.At.File) {
			// The secrets that are known of the file would not be found from the new place.
			found = r.secrets.Finding(found)
			places := r.graph.Fetcher.Editable(append(found.Scopes, "")[0], append([]finding.Location{found.At}, found.Via...)...)

			found.At, found.Via, found.Quotable, found.IsUpstream = places[0], places[1:], false, true
			findings[i] = found
		}
	}
}

// relocated is relocate for a gap.
func (r *run) relocated(scope string, left finding.Unchecked) finding.Unchecked {
	if file := left.At.File; files.IsFetched(file) {
		left.At, left.Message = r.graph.Fetcher.Editable(scope, left.At)[0], strings.TrimSuffix(file+": "+r.secrets.Text(file, left.Message), ": ")
	}

	return left
}

// missed names the line of each source that its server does not have, or else of each download that has failed and that no waiver accepts.
func (r *run) missed(isAbsent bool) error {
	var all []error

	for _, miss := range r.graph.Fetcher.Misses() {
		if miss.IsAbsent == isAbsent && (isAbsent || (triage.Policy{Config: r.Config, Now: time.Now()}).DecideGap(miss.Unchecked).Fails()) {
			all = append(all, fmt.Errorf("%s:%d: %s", miss.At.File, miss.At.Line, miss.Message))
		}
	}

	return errors.Join(all...)
}
