package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/fleetvet/fleetvet/internal/printable"
	"github.com/fleetvet/fleetvet/internal/report"
)

// outputFlags choose the format of a report.
type outputFlags struct {
	name             string
	verbose, noColor bool
}

func (f *outputFlags) add(command *cobra.Command) {
	command.Flags().StringVarP(&f.name, "output", "o", "text", "output `format`: "+strings.Join(report.Formats(), ", "))
	completeWith(command, "output", report.Formats()...)
}

// options adds those that come from the environment.
func (f *outputFlags) options() report.Options {
	return report.Options{
		Colour:  !f.noColor && os.Getenv("NO_COLOR") == "" && isTerminal(os.Stdout),
		Verbose: f.verbose, Version: buildVersion(), Workspace: os.Getenv("GITHUB_WORKSPACE"),
	}
}

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// note prints a remark that changes no verdict. It uses standard error, since standard output holds the report.
func note(command *cobra.Command, text string) {
	printLines(command.ErrOrStderr(), []string{"fleetvet: note: " + text})
}

// printLines writes once, so that the lines of two workers do not mix.
func printLines(out io.Writer, lines []string) {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(printable.Line(line) + "\n")
	}

	fmt.Fprint(out, text.String())
}
