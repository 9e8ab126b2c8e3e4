package report

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/triage"
)

// Options hold what a format needs beside the result.
type Options struct {
	Colour bool
	// Version is fleetvet's.
	Version string
	// Workspace, if set, is the directory that CI systems want paths relative to, in place of the git root.
	Workspace string
	// Verbose lists each thing that was not checked.
	Verbose bool
	// FailsOnUnchecked lists those that fail the run.
	FailsOnUnchecked bool
	// SuppressExceptions is conftest's flag of that name, which only its stdout format obeys.
	SuppressExceptions bool
}

// Format is one way to write a result.
type Format struct {
	// The buffer keeps the first error in writing, so that write need not check each.
	write func(out *bufio.Writer, result *triage.Result, options Options) error
	// HasSummary says that the format ends with Summary, and so tells what was skipped.
	HasSummary bool
}

var formats = map[string]Format{
	"text":        {write: writeText, HasSummary: true},
	"github":      {write: writeGitHub, HasSummary: true},
	"json":        {write: writeJSON},
	"gitlab":      {write: writeGitLab},
	"sarif":       {write: writeSARIF},
	"junit":       {write: writeJUnit},
	"stdout":      {write: writeStandard},
	"tap":         {write: writeTAP},
	"table":       {write: writeTable},
	"azuredevops": {write: writeAzureDevOps},
}

// Formats returns the names that FormatNamed takes.
func Formats() []string { return slices.Sorted(maps.Keys(formats)) }

// FormatNamed finds a format.
func FormatNamed(name string) (Format, error) {
	format, known := formats[name]
	if !known {
		return Format{}, fmt.Errorf("unknown output format %q; want one of %s", name, strings.Join(Formats(), ", "))
	}

	return format, nil
}

// Write writes the result.
func (f Format) Write(out io.Writer, result *triage.Result, options Options) error {
	buffer := bufio.NewWriter(out)
	if err := f.write(buffer, result, options); err != nil {
		return err
	}

	return buffer.Flush()
}
