package valuetrace

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetvet/fleetvet/internal/document"
)

// marker stands in for a false boolean. It is text to YAML, and no template spells it so.
const marker = "nO"

const printfMark = `%![A-Za-z]?\([^),]*[),]`

var (
	token    = regexp.MustCompile(printfMark + `|[0-9]+(\.[0-9]+)*(e[-+][0-9]+)?|(?i:\b(true|false|yes|no|on|off)\b)`)
	exponent = regexp.MustCompile(`^-?[1-9](\.[0-9]*[1-9])?e[-+][0-9]{2}$`)
	// padded matches a file mode or an id with a leading zero. A shorter one, such as 08, is meant as a number.
	padded   = regexp.MustCompile(`^0[0-9]{3,}$`)
	lastZero = regexp.MustCompile(`^[0-9]+\.[0-9]*0$`)
	// signed ends with a minus that is no hyphen.
	signed = regexp.MustCompile(`(^|[ =:,\[])-$`)
	// beforeData ends what stands before a value in JSON, YAML or TOML.
	beforeData = regexp.MustCompile(`(":|[-:=] |[\[,]) *$`)
)

// standIn returns a nearby float, or a marker for false. Templates that refuse an int64 or the
// value's text take that. It returns nil for a value that no template could harm.
func (s *suspect) standIn() any {
	const step = 1.0 / 1024

	float, isNumber := s.loaded.(float64)

	switch {
	case s.loaded == false:
		return marker
	case !isNumber:
		return nil
	case s.losesDigits():
		return float + math.Ceil(float*step)
	case s.failsPrintf, lastZero.MatchString(s.Text), s.hasExponent():
		// A template that rounds on purpose hides so small a step.
		return float + step*math.Max(math.Abs(float), step*step)
	default:
		return nil
	}
}

func (s *suspect) hasExponent() bool { return exponent.MatchString(fmt.Sprint(s.loaded)) }

// losesDigits says that not even int gives back what was written.
func (s *suspect) losesDigits() bool { return s.Lossy || padded.MatchString(s.Text) && s.loaded != 0.0 }

// locate renders again with each value slightly changed, and reports the output tokens that changed with it.
func (t *tracer) locate(batch []*suspect) ([]hit, error) {
	differences, err := t.swapped(batch, (*suspect).standIn, nil)
	if err != nil {
		return nil, err
	}

	var hits []hit

	for _, line := range differences.strays {
		olds, others := token.FindAllStringIndex(line.old, -1), token.FindAllString(line.other, -1)
		if len(olds) != len(others) {
			continue
		}

		for i, span := range olds {
			found := line.token(span[0], span[1])
			isOwn := func(s *suspect) bool { return s.shows(line.old[span[0]:span[1]], others[i], found.Place.IsUnquoted()) }

			if !t.landed[found.site] && slices.ContainsFunc(batch, isOwn) {
				hits = append(hits, found)
			}
		}
	}

	return hits, nil
}

// token makes a landing of a part of the line.
func (s stray) token(start, end int) hit {
	if signed.MatchString(s.old[max(start-2, 0):start]) {
		start--
	}

	found := hit{site: site{node: s.node, offset: s.offset + start}, Landing: s.Landing, output: s.output}
	if found.Printed = s.old[start:end]; found.Printed != s.old {
		found.Place = document.InText
		if beforeData.MatchString(s.old[max(start-8, 0):start]) {
			found.Place = document.Embedded
		}
	}

	return found
}

// shows reports whether a token, which became other under the stand-in, is the value in a
// spelling that matters. As data, a plain number or a boolean still means what was written.
func (s *suspect) shows(old, other string, isData bool) bool {
	float, isNumber := s.loaded.(float64)
	standIn, _ := s.standIn().(float64)

	switch {
	case old == other || old == strings.TrimPrefix(s.Text, "-"):
		return false
	case !isNumber:
		// The old token may be true, where default has replaced the false value.
		return !isData && other == marker && slices.Contains([]string{"false", "true", "yes", "on"}, old)
	case failedPrintf.MatchString(old):
		return s.failsPrintf
	case exponent.MatchString(old):
		return s.hasExponent()
	default:
		return (s.Lossy || !isData) && old == inDigits(float) && other == inDigits(standIn) &&
			(s.losesDigits() || lastZero.MatchString(s.Text) && !s.hasExponent())
	}
}

func inDigits(float float64) string { return strconv.FormatFloat(math.Abs(float), 'f', -1, 64) }
