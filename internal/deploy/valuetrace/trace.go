package valuetrace

import (
	"errors"
	"slices"
	"strconv"
	"sync"

	"github.com/fleetvet/fleetvet/internal/document"
)

// TracingLaps is the time for all of a chart's renders, as a multiple of the limit on one.
const TracingLaps = 10

// smallBatch is how many values are worth a render each, to tell those that are spelled alike apart.
const smallBatch = 16

var errOutOfTime = errors.New("out of time")

// tracer follows the values of a Result through its templates.
type tracer struct {
	Engine

	result *Result
	base   *baseline
	landed map[site]bool
}

// Trace fills in the result's literals and its sources' alterations. A difference counts
// only where the outputs have Go's spelling of a value, and a render with that
// value kept as written has the author's in the same place. Values
// that this leaves in doubt get a closer look, by locate.
func (e Engine) Trace(result *Result) {
	result.Literals = misprintsIn(e.Texts)

	t := &tracer{Engine: e, result: result, base: newBaseline(result.Outputs), landed: map[site]bool{}}
	suspects := findSuspects(result.Sources, result.Outputs)

	// These switch branches, which could hide where the others land.
	t.attribute(where(suspects, (*suspect).isFalsy))
	t.attribute(where(suspects, func(s *suspect) bool { return !s.isFalsy() }))

	doubtful := where(suspects, func(s *suspect) bool { return !s.needsText() && s.standIn() != nil })
	t.narrow(where(doubtful, (*suspect).isFalsy))
	t.narrow(where(doubtful, func(s *suspect) bool { return !s.isFalsy() }))

	altered := where(suspects, func(s *suspect) bool { return s.sites != nil })
	computed := sync.OnceValue(func() map[string]bool { return computedKeys(e.Texts) })
	quotable := where(altered, func(s *suspect) bool { return s.needsText() && t.MayQuote(s.source, s.Path, computed()) })
	t.tryQuotes(where(quotable, func(s *suspect) bool { return !t.isSwitch(s) }))

	for _, found := range altered {
		found.source.Alterations = append(found.source.Alterations, found.Alteration)
	}
}

func where(suspects []*suspect, keep func(*suspect) bool) []*suspect {
	return slices.DeleteFunc(slices.Clone(suspects), func(s *suspect) bool { return !keep(s) })
}

// attribute finds the landings of a whole batch at once, and halves a batch
// that does not render. A single value that breaks the render is left untraced.
func (t *tracer) attribute(batch []*suspect) {
	if len(batch) == 0 {
		return
	}

	differences, err := t.swapped(batch, (*suspect).kept, nil)
	if err == nil {
		err = t.assign(batch, differences.hits)
	}

	switch {
	case errors.Is(err, errOutOfTime):
		t.result.Untraced += len(batch)
	case err != nil && len(batch) > 1:
		t.attribute(batch[:len(batch)/2])
		t.attribute(batch[len(batch)/2:])
	}
}

// narrow halves a batch until it has the single values for which locate gives landings.
func (t *tracer) narrow(batch []*suspect) {
	if len(batch) == 0 {
		return
	}

	hits, err := t.locate(batch)

	switch {
	case errors.Is(err, errOutOfTime):
		// A value that attribute had no time for is counted already.
		t.result.Untraced = max(t.result.Untraced, len(batch))
	case len(batch) == 1:
		for _, hit := range hits {
			t.land(batch[0], hit)
		}
	case err != nil || hits != nil:
		t.narrow(batch[:len(batch)/2])
		t.narrow(batch[len(batch)/2:])
	}
}

// assign gives each hit to the suspect with its spelling. Suspects that are
// spelled alike are numbered, and each further render tells one bit of the number.
func (t *tracer) assign(batch []*suspect, hits []hit) error {
	alike := map[string][]*suspect{}
	for _, hit := range hits {
		alike[hit.spelling] = nil
	}

	numbers := map[*suspect]int{}

	for _, s := range batch {
		if others, landed := alike[s.Text]; landed {
			numbers[s], alike[s.Text] = len(others), append(others, s)
		}
	}

	owners := map[site]int{}

	for bit := 1; ; bit <<= 1 {
		part := where(batch, func(s *suspect) bool { return numbers[s]&bit != 0 })
		if len(part) == 0 {
			break
		}

		differences, err := t.swapped(part, (*suspect).kept, nil)
		if err != nil {
			return err
		}

		for _, hit := range differences.hits {
			owners[hit.site] |= bit
		}
	}

	for _, hit := range hits {
		if candidates := alike[hit.spelling]; owners[hit.site] < len(candidates) {
			t.land(candidates[owners[hit.site]], hit)
		}
	}

	return nil
}

func (t *tracer) land(s *suspect, hit hit) {
	s.sites, s.Landings = append(s.sites, hit.site), append(s.Landings, hit.Landing)
	t.landed[hit.site] = true

	// Other rules would object to the same text.
	if s.Lossy || hit.Place != document.Bare && misprinted.MatchString(hit.Printed) {
		hit.output.Moot = append(hit.output.Moot, hit.Path)
	}
}

// isSwitch reports whether a boolean decides more than its own landings, by whatever way it gets to the test.
// Quoted, "false" is a non-empty string, so the condition would always hold.
func (t *tracer) isSwitch(s *suspect) bool {
	truth, isBoolean := s.loaded.(bool)
	if !isBoolean {
		return false
	}

	flipped := *s
	flipped.changes = []change{{from: strconv.FormatBool(truth), to: strconv.FormatBool(!truth)}}
	differences, err := t.swapped([]*suspect{&flipped}, func(*suspect) any { return !truth }, nil)

	return err != nil || differences.unexplained ||
		slices.ContainsFunc(differences.hits, func(found hit) bool { return !slices.Contains(s.sites, found.site) })
}

// tryQuotes marks the suspects whose text fixes their landings and changes nothing else.
func (t *tracer) tryQuotes(batch []*suspect) {
	if len(batch) == 0 {
		return
	}

	differences, err := t.swapped(batch, (*suspect).quoted, t.Accepts)

	switch {
	case err == nil && !differences.unexplained:
		fixed := map[site]bool{}
		for _, hit := range differences.hits {
			fixed[hit.site] = hit.to == hit.spelling
		}

		for _, s := range batch {
			s.Quotable = !slices.ContainsFunc(s.sites, func(at site) bool { return !fixed[at] })
		}
	case err == nil && len(batch) > smallBatch && slices.ContainsFunc(batch, func(s *suspect) bool { return differences.retyped[s.Text] }):
		t.tryQuotes(where(batch, func(s *suspect) bool { return !differences.retyped[s.Text] }))
	case len(batch) > 1 && !errors.Is(err, errOutOfTime):
		t.tryQuotes(batch[:len(batch)/2])
		t.tryQuotes(batch[len(batch)/2:])
	}
}

// swapped renders with the batch's values replaced, and compares that with the baseline.
func (t *tracer) swapped(batch []*suspect, replacement func(*suspect) any, accepts func() bool) (*comparison, error) {
	if t.Watch.HasSpent(TracingLaps) {
		return nil, errOutOfTime
	}

	var changes []change

	for _, s := range batch {
		s.set(replacement(s))
		changes = append(changes, s.changes...)
	}

	defer func() {
		for _, s := range batch {
			s.set(s.loaded)
		}
	}()

	if accepts != nil && !accepts() {
		return nil, errors.New("the values are refused")
	}

	outputs, err := t.Render()
	if err != nil {
		return nil, err
	}

	return t.base.compare(outputs, changes), nil
}
