package check

import (
	"slices"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/engine"
)

// Result is the outcome of a run.
type Result struct {
	// Files are sorted by name, and Findings by file, line, column and rule.
	Files    []string
	Findings []engine.Finding
	Objects  int
	// Ignored counts the findings that comments silenced.
	Ignored int
	// Skipped counts what was not checked, by a noun phrase in the singular.
	Skipped map[string]int
}

// Count returns the number of findings with this severity.
func (r *Result) Count(severity catalog.Severity) int {
	count := 0

	for _, finding := range r.Findings {
		if finding.Severity == severity {
			count++
		}
	}

	return count
}

// ExitCode follows conftest: 1 for errors or, if warnings fail too, 1 for warnings and 2 for errors.
func (r *Result) ExitCode(failOnWarn bool) int {
	hasErrors := r.Count(catalog.Error) > 0

	switch {
	case failOnWarn && hasErrors:
		return 2
	case hasErrors, failOnWarn && r.Count(catalog.Warning) > 0:
		return 1
	default:
		return 0
	}
}

func (r *Result) add(findings []engine.Finding) {
	for _, finding := range findings {
		if finding.Ignored {
			r.Ignored++
		} else {
			r.Findings = append(r.Findings, finding)
		}
	}
}

func (r *Result) sort() {
	slices.Sort(r.Files)
	r.Files = slices.Compact(r.Files)
	slices.SortFunc(r.Findings, engine.Compare)
}
