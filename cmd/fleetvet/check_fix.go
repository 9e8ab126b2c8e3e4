package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/fix"
	"github.com/fleetvet/fleetvet/internal/printable"
	"github.com/fleetvet/fleetvet/internal/report"
	"github.com/fleetvet/fleetvet/internal/triage"
)

type fixFlags struct{ write, diff bool }

func (f *fixFlags) add(command *cobra.Command) {
	command.Flags().BoolVar(&f.write, "fix", false, "put values in quotes where that is the whole fix, then report what is left")
	command.Flags().BoolVar(&f.diff, "diff", false, "print what --fix would change, and write nothing; the report goes to standard error")
}

// check runs the check, within the fix loop if that was asked for.
func (f *fixFlags) check(command *cobra.Command, options check.Options) (*triage.Result, error) {
	if !f.write && !f.diff {
		return check.Run(command.Context(), options)
	}

	fixing := fix.Options{Log: func(line string) { fmt.Fprintln(command.ErrOrStderr(), "fleetvet:", printable.Text(line)) }}

	if out := command.OutOrStdout(); f.diff {
		fixing.Diff = func(patch []byte) error { return report.Patch(out, patch, isTerminal(os.Stdout)) }
		command.SetOut(command.ErrOrStderr())
	}

	return fix.Run(command.Context(), options, fixing)
}
