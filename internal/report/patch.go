package report

import (
	"io"
	"strings"

	"github.com/fleetvet/fleetvet/internal/printable"
)

// Patch writes a diff. It has to be exact, except on a terminal, which would obey the file's control characters.
func Patch(out io.Writer, patch []byte, isTerminal bool) error {
	for line := range strings.Lines(string(patch)) {
		if isTerminal {
			line = printable.Text(strings.TrimRight(line, "\r\n")) + "\n"
		}

		if _, err := io.WriteString(out, line); err != nil {
			return err
		}
	}

	return nil
}
