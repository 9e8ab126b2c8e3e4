package explain

import (
	"fmt"
	"io"
	"strings"

	"github.com/fleetvet/fleetvet/internal/deploy/discover"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Reasons explains in Markdown why something may go unchecked, with the guesses that lead to each reason.
func Reasons(out io.Writer, reasons ...finding.Reason) error {
	var pages []string

	for _, reason := range reasons {
		page := fmt.Sprintf("## %s\n\n%s\n", reason.Rule(), reason.About)

		if reason.Harmless {
			page += "\nIt fails no run.\n"
		} else if reason.Advice != "" {
			page += "\nWhat to do: " + reason.Advice + ".\n"
		}

		intro := "\nOf something that nothing declares, fleetvet guesses this if it:\n\n"

		for _, guess := range discover.Guesses() {
			if guess.Reason == reason {
				page, intro = page+intro+"- "+strings.ReplaceAll(guess.Says, "<", `\<`)+"\n", ""
			}
		}

		pages = append(pages, page)
	}

	_, err := io.WriteString(out, strings.Join(pages, "\n"))

	return err
}
