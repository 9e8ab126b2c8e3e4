package corpus

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Reported is a finding, from any tool.
type Reported struct {
	IsError bool
	Field   string
	Message string
}

// Judge returns nil if the findings are what the case's label asks for. A fault
// counts as found at its field, below it, or at its parent.
func (c Case) Judge(findings []Reported) error {
	if c.Expect == ExpectClean {
		for _, finding := range findings {
			if finding.IsError || c.isAt(finding.Field, false) {
				return fmt.Errorf("false alarm at %s: %s", finding.Field, finding.Message)
			}
		}

		return nil
	}

	for _, finding := range findings {
		if (finding.IsError || c.Expect == ExpectFinding) && (len(c.Fields) == 0 || c.isAt(finding.Field, true)) {
			return nil
		}
	}

	return fmt.Errorf("no %s at %v (%s); got %+v", c.Expect, c.Fields, c.Why, findings)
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
