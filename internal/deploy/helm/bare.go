package helm

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// isBare reports whether the chart is rendered with its defaults only because nothing says how it is deployed.
func (c *Chart) isBare() bool { return !c.task.Named && len(c.task.Release.Values) == 0 }

// failsOnlyBare reports whether a bare chart's failure shows only that it is never installed as it stands.
func (c *Chart) failsOnlyBare() bool {
	if !c.isBare() {
		return false
	}

	// A parent chart gives the global values.
	lacksGlobal := strings.HasPrefix(c.Failure.Reason, "at <.Values.global.") && strings.Contains(c.Failure.Reason, "nil pointer")

	return c.Failure.IsInExecution && (lacksGlobal || c.hasEnvironments()) || c.isScaffold()
}

// environmentValues matches the files that hold a chart's values for one environment.
var environmentValues = regexp.MustCompile(`^(values[-_.].+|.+[-_.]values)\.ya?ml$`)

func (c *Chart) hasEnvironments() bool {
	entries, _ := c.task.Tree.ReadDir(c.task.Path)

	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return environmentValues.MatchString(entry.Name()) })
}

// isScaffold reports whether the chart fails on its metadata or its values because another tool has yet to fill them in.
func (c *Chart) isScaffold() bool {
	if name := filepath.Base(c.Failure.File); name != metadataFile && name != valuesFile {
		return false
	}

	text, _ := files.ReadRegular(c.task.Tree, c.Failure.File)

	return deploy.IsTemplate(text, func(text []byte) int {
		if broken := yamlread.FirstError(c.Failure.File, text); broken != nil {
			return broken.Line
		}

		return 0
	})
}
