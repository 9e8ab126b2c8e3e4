package corpus

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/finding"
)

// Reported is a finding, from any tool.
type Reported struct {
	IsError bool
	Field   string
	Message string
	// Places are its location, and the other places that made the value.
	Places []finding.Location
}

// Verify returns nil if the findings are what the case's label asks for. A fault
// counts as found at its field, below it, or at its parent.
func (c Case) Verify(findings []Reported) error {
	if c.Expect == ExpectClean {
		for _, found := range findings {
			if found.IsError || c.Quiet || c.isAt(found.Field, false) {
				return fmt.Errorf("false alarm at %s: %s", found.Field, found.Message)
			}
		}

		return nil
	}

	for _, found := range findings {
		if (found.IsError || c.Expect == ExpectFinding) && (len(c.Fields) == 0 || c.isAt(found.Field, true)) &&
			c.isWrittenAt(found.Places) && strings.Contains(found.Message, c.Says) {
			return nil
		}
	}

	return fmt.Errorf("no %s at %v (%s); got %+v", c.Expect, c.Fields, c.Why, findings)
}

func (c Case) isWrittenAt(places []finding.Location) bool {
	const tolerance = 2

	return c.AtFile == "" || slices.ContainsFunc(places, func(at finding.Location) bool {
		return strings.HasSuffix(filepath.ToSlash(at.File), "/"+c.AtFile) && max(at.Line-c.AtLine, c.AtLine-at.Line) <= tolerance
	})
}

var lastStep = regexp.MustCompile(`(\[[^\]]*\]|[^.\]]+)$`)

func (c Case) isAt(field string, orParent bool) bool {
	got := steps(field)

	return slices.ContainsFunc(c.Fields, func(labelled string) bool {
		want := steps(labelled)

		return len(got) >= len(want) && slices.Equal(got[:len(want)], want) ||
			orParent && slices.Equal(got, steps(lastStep.ReplaceAllString(labelled, "")))
	})
}

func steps(field string) []string {
	return strings.FieldsFunc(field, func(char rune) bool { return strings.ContainsRune(`.[]"`, char) })
}
