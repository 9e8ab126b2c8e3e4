package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/fix"
	"github.com/fleetvet/fleetvet/internal/input"
	"github.com/fleetvet/fleetvet/internal/report"
)

func addFixFlags(command *cobra.Command) checkHook {
	write := command.Flags().Bool("fix", false, "put values in quotes where that is the whole cure, then report what is left")
	show := command.Flags().Bool("diff", false, "print what --fix would change, and write nothing; the report goes to standard error")

	return func(ctx context.Context, options *check.Options, run func() (*check.Result, error)) (*check.Result, error) {
		if !*write && !*show {
			return run()
		}

		if err := requireFiles(options.Paths); err != nil {
			return nil, err
		}

		result, err := run()
		if err != nil {
			return nil, err
		}

		edits, problems := fix.Plan(result.Findings)
		for _, problem := range problems {
			fmt.Fprintln(command.ErrOrStderr(), "fleetvet:", report.Printable(problem.Error()))
		}

		if *show {
			err := printDiffs(command.OutOrStdout(), edits)
			command.SetOut(command.ErrOrStderr())

			return result, err
		}

		if err := writeEdits(ctx, command.ErrOrStderr(), edits); err != nil || len(edits) == 0 {
			return result, err
		}

		return run()
	}
}

func requireFiles(paths []string) error {
	for _, path := range paths {
		if info, err := os.Stat(path); path == input.Stdin || err == nil && !info.IsDir() && !info.Mode().IsRegular() {
			return fmt.Errorf("--fix and --diff need files, and %s is a stream", path)
		}
	}

	return nil
}

func printDiffs(out io.Writer, edits []fix.Edit) error {
	for _, edit := range edits {
		for line := range strings.Lines(string(edit.Diff())) {
			// A patch has to be exact, but a terminal would obey the file's control characters.
			if isTerminal(os.Stdout) {
				line = report.Printable(strings.TrimRight(line, "\r\n")) + "\n"
			}

			if _, err := io.WriteString(out, line); err != nil {
				return err
			}
		}
	}

	return nil
}

// writeEdits lets an interrupt through only between files, so that it leaves no temporary one.
func writeEdits(ctx context.Context, log io.Writer, edits []fix.Edit) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()

	for _, edit := range edits {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}

		if err := edit.Write(); err != nil {
			return err
		}

		fmt.Fprintf(log, "fleetvet: fixed %s (values quoted: %d)\n", report.Printable(edit.File), edit.Quoted)
	}

	return nil
}
