package report

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/fleetvet/fleetvet/internal/printable"
	"github.com/fleetvet/fleetvet/internal/triage"
)

// writeJUnit writes conftest's shape: a suite for each namespace, warnings as
// failures, and no exceptions. conftest's own writer orders suites at random.
func writeJUnit(out *bufio.Writer, result *triage.Result, _ Options) error {
	tests, failures := map[string]int{}, map[string]int{}

	for _, group := range groups(result) {
		tests[group.Namespace] += group.Successes + len(group.findings)
		failures[group.Namespace] += len(group.findings)
	}

	fmt.Fprint(out, xml.Header+"<testsuites>\n")

	open, closing := "", ""

	for _, group := range groups(result) {
		suite := xmlText("conftest." + group.Namespace)
		if suite != open {
			fmt.Fprintf(out, "%s\t<testsuite tests=\"%d\" failures=\"%d\" time=\"0.000\" name=\"%s\">\n",
				closing, tests[group.Namespace], failures[group.Namespace], suite)

			open, closing = suite, "\t</testsuite>\n"
		}

		const testCase = "\t\t<testcase classname=\"%s\" name=\"%s\" time=\"0.000\">%s</testcase>\n"

		for _, found := range group.findings {
			text := sentence(found)
			title, _, _ := strings.Cut(text, "\n")

			fmt.Fprintf(out, testCase, suite, xmlText(group.Input+" - "+title),
				fmt.Sprintf("\n\t\t\t<failure message=\"Failed\" type=\"%s\">%s</failure>\n\t\t", found.Severity, xmlText(text)))
		}

		for range group.Successes {
			fmt.Fprintf(out, testCase, suite, xmlText(group.Input), "")
		}
	}

	fmt.Fprint(out, closing+"</testsuites>\n")

	return nil
}

// xmlText keeps line breaks. XML has no spelling for the other control characters, so those are made printable.
func xmlText(text string) string {
	var escaped strings.Builder

	_ = xml.EscapeText(&escaped, []byte(printable.Lines(text))) // A Builder cannot fail.

	return escaped.String()
}
