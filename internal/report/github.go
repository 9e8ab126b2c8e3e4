package report

import (
	"bufio"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/fleetvet/fleetvet/internal/check"
)

// The escapes of GitHub's workflow commands.
var (
	githubMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	githubProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// writeGitHub writes an annotation for each finding, then a summary.
func writeGitHub(out *bufio.Writer, result *check.Result, options Options) error {
	for _, found := range result.Findings {
		properties := "file=" + githubProperty.Replace(relative(found.At.File, options.WorkDir))

		if position := found.At.Position; position.Line > 0 {
			properties += fmt.Sprintf(",line=%d", position.Line)
			if position.Column > 0 {
				properties += fmt.Sprintf(",col=%d,endColumn=%d", position.Column, position.Column+max(position.Width, 1)-1)
			}
		}

		// The job's log shows only the message, so that names the rule too.
		lines := append([]string{found.Message + " [" + found.Rule + "]"}, details(found)...)

		fmt.Fprintln(out, Printable(fmt.Sprintf("::%s %s,title=%s::%s",
			found.Severity, properties, githubProperty.Replace(found.Rule), githubMessage.Replace(strings.Join(lines, "\n")))))
	}

	fmt.Fprintln(out, Summary(result))

	return nil
}

// relative shortens a path inside the working directory, so that a CI system finds it in the repository.
func relative(file, workDir string) string {
	if inside, err := filepath.Rel(workDir, file); err == nil && filepath.IsAbs(file) && filepath.IsLocal(inside) {
		file = inside
	}

	return filepath.ToSlash(file)
}
