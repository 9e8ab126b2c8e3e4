// Package input finds what to check under the paths that the user names, and
// hands it out in units that workers can load independently.
package input

import (
	"io"
	"time"

	"github.com/fleetvet/fleetvet/internal/chart"
	"github.com/fleetvet/fleetvet/internal/manifest"
)

// Stdin is the path, and the file name in reports, of standard input.
const Stdin = "-"

// Options say how to find and read inputs.
type Options struct {
	Stdin io.Reader
	// Ignores reports whether the configuration leaves a path out.
	Ignores         func(path string) bool
	MaxDocumentSize int64
	// ForPolicies says that conftest policies will run, whose authors expect its other formats to be read too.
	ForPolicies bool
	// Release is how charts are rendered. Its values are only for those that a path names.
	Release chart.Release
	// MaxRenderTime limits one render of a chart or a package; 0 means the default.
	MaxRenderTime time.Duration
}

// Unit loads a part of the input. It gives the same batch each time it is
// called, so a document need not be kept to be found again.
type Unit func() Batch

// Batch is what a unit holds.
type Batch struct {
	// Files are those that the unit read, for the summary.
	Files     []string
	Documents []*manifest.Document
	// More holds the parts of an input that is worth spreading over workers.
	More []Unit
	// Skipped counts what the unit left out, as in Found.
	Skipped map[string]int
}

// Found is the outcome of looking under the paths.
type Found struct {
	Units []Unit
	// Skipped counts what was left out, by a noun phrase such as "ignored path".
	Skipped map[string]int
}
