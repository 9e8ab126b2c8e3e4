package valuetrace

import (
	"slices"
	"strconv"
	"strings"

	"github.com/fleetvet/fleetvet/internal/document"
)

// mayDerive says that a template may have worked on the text of a large whole number.
func (s *suspect) mayDerive() bool {
	return s.hasSideEffects && !s.Lossy && !s.needsText() && s.hasExponent() && wholeNumber.MatchString(s.Text)
}

// derive finds what templates make of a number's printed text, in whatever way.
// Such a place changes when the number is an int64 or its digits in quotes, but
// not when it is the printed text in quotes. So the spelling decides, not the type.
func (t *Tracer) derive(batch []*suspect) ([]hit, error) {
	kept, err := t.swapped(batch, (*suspect).kept, nil)
	if err != nil {
		return nil, err
	}

	strays := slices.DeleteFunc(kept.strays, stray.isSameNumber)

	for _, control := range []struct {
		replacement func(*suspect) any
		mustDiffer  bool
	}{{(*suspect).printed, false}, {(*suspect).quoted, true}} {
		if len(strays) == 0 {
			return nil, nil
		}

		differences, err := t.swapped(batch, control.replacement, nil)
		if err != nil {
			return nil, err
		}

		strays = slices.DeleteFunc(strays, func(found stray) bool {
			return slices.ContainsFunc(differences.strays, found.isWithin) != control.mustDiffer
		})
	}

	var hits []hit

	for _, found := range strays {
		found.Place = document.Derived
		found.Printed, found.Meant = differingWords(found.old, found.other)
		hits = append(hits, hit{site: found.site, Landing: found.Landing, output: found.output})
	}

	return hits, nil
}

func (s stray) isSameNumber() bool {
	old, oldErr := strconv.ParseFloat(s.old, 64)
	other, otherErr := strconv.ParseFloat(s.other, 64)

	return s.Place.IsUnquoted() && oldErr == nil && otherErr == nil && old == other
}

func (s stray) isWithin(outer stray) bool {
	return s.Template == outer.Template && s.Path.HasPrefix(outer.Path)
}

// differingWords leaves out the words that two lines share at their ends, which may be secret.
func differingWords(old, other string) (string, string) {
	const breaks = " \t\n,;:=/@\"'"

	for {
		end := strings.IndexAny(old, breaks) + 1
		if end == 0 || !strings.HasPrefix(other, old[:end]) {
			break
		}

		old, other = old[end:], other[end:]
	}

	for {
		start := strings.LastIndexAny(old, breaks)
		if start < 0 || !strings.HasSuffix(other, old[start:]) {
			return old, other
		}

		old, other = old[:start], strings.TrimSuffix(other, old[start:])
	}
}
