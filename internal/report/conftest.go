package report

import (
	"bufio"
	"regexp"
	"strings"

	"github.com/open-policy-agent/conftest/output"

	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/printable"
	"github.com/fleetvet/fleetvet/internal/triage"
)

// These formats are written by conftest's own code, which escapes nothing.

func writeStandard(out *bufio.Writer, result *triage.Result, options Options) error {
	return (&output.Standard{Writer: out, NoColor: !options.Colour, SuppressExceptions: options.SuppressExceptions}).Output(escaped(result, printable.Text))
}

func writeTable(out *bufio.Writer, result *triage.Result, _ Options) error {
	return output.NewTable(out).Output(escaped(result, printable.Text))
}

// In TAP a bare "# TODO" or "# SKIP" would turn a failure into a pass.
var tapEscaper = strings.NewReplacer(`\`, `\\`, "#", `\#`)

func writeTAP(out *bufio.Writer, result *triage.Result, _ Options) error {
	results := escaped(result, func(text string) string { return tapEscaper.Replace(printable.Text(text)) })
	if results.Totals().Tests() == 0 {
		_, err := out.WriteString("1..0\n")

		return err
	}

	return output.NewTAP(out).Output(results)
}

// azureEscape matches what Azure's agent would decode.
var azureEscape = regexp.MustCompile(`%(0A|0D|3B|5D|AZP25)`)

func writeAzureDevOps(out *bufio.Writer, result *triage.Result, _ Options) error {
	return output.NewAzureDevOps(out).Output(escaped(result, func(text string) string {
		return azureEscape.ReplaceAllString(printable.Text(text), "%AZP25${1}")
	}))
}

func escaped(result *triage.Result, escape func(string) string) output.CheckResults {
	results := make(output.CheckResults, 0, len(result.Files))

	for _, group := range groups(result) {
		entry := group.conftest(func(found finding.Finding) output.Result { return output.Result{Message: escape(sentence(found))} })
		entry.FileName, entry.Namespace = escape(entry.FileName), escape(entry.Namespace)

		for i, exception := range entry.Exceptions {
			entry.Exceptions[i].Message = escape(exception.Message)
		}

		results = append(results, entry)
	}

	return results
}
