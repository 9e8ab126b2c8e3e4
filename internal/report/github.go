package report

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/printable"
	"github.com/fleetvet/fleetvet/internal/triage"
)

// The escapes of GitHub's workflow commands.
var (
	githubMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	githubProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// maxAnnotations is how many errors, and how many warnings, GitHub shows for one step. It silently drops the rest.
const maxAnnotations = 10

// writeGitHub writes an annotation for each finding that GitHub will show, the others as text, and then a summary.
func writeGitHub(out *bufio.Writer, result *triage.Result, options Options) error {
	pathOf, counts, inLogOnly := options.repositoryPaths(), map[finding.Severity]int{}, 0

	for _, found := range result.Findings {
		found.At.File = pathOf(found.At.File)

		if counts[found.Severity]++; counts[found.Severity] > maxAnnotations {
			fmt.Fprint(out, describe(found, false))

			inLogOnly++
		} else {
			fmt.Fprintln(out, annotation(found))
		}
	}

	if inLogOnly > 0 {
		fmt.Fprintf(out, "::notice title=fleetvet::The log has %s that GitHub has no room to annotate.\n", counted(inLogOnly, "more finding"))
	}

	fmt.Fprintln(out, Summary(result, options))

	return nil
}

func annotation(found finding.Finding) string {
	properties := "file=" + githubProperty.Replace(found.At.File)

	if at := found.At; at.Line > 0 {
		properties += fmt.Sprintf(",line=%d", at.Line)
		if at.Column > 0 {
			properties += fmt.Sprintf(",col=%d,endColumn=%d", at.Column, at.Column+max(at.Width, 1)-1)
		}
	}

	// The job's log shows only the message, so that names the rule too.
	lines := append([]string{found.Message + " [" + found.Rule + "]"}, details(found)...)

	return printable.Text(fmt.Sprintf("::%s %s,title=%s::%s",
		found.Severity, properties, githubProperty.Replace(found.Rule), githubMessage.Replace(strings.Join(lines, "\n"))))
}
