package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/report"
)

type checkFlags struct {
	config     *string
	output     string
	failOnWarn bool
	noColor    bool
}

func newCheckCommand() *cobra.Command {
	var flags checkFlags

	command := &cobra.Command{
		Use:   "check PATH... | -",
		Short: "Check files, folders or standard input",
		Example: `  fleetvet check fleets/
  kubectl get fleets -A -o yaml | fleetvet check -`,
		RunE: flags.run,
	}

	flags.config = addConfigFlag(command)
	command.Flags().StringVarP(&flags.output, "output", "o", "text", "output `format`: text or json")
	command.Flags().BoolVar(&flags.failOnWarn, "fail-on-warn", false, "exit 1 for warnings and 2 for errors")
	command.Flags().BoolVar(&flags.noColor, "no-color", false, "use no colour, even on a terminal")

	return command
}

func (f *checkFlags) run(command *cobra.Command, paths []string) error {
	if len(paths) == 0 {
		return errors.New("name a file or a folder to check, or - for standard input")
	}

	if f.output != "text" && f.output != "json" {
		return fmt.Errorf("unknown output format %q", f.output)
	}

	cfg, err := config.Load(*f.config)
	if err != nil {
		return err
	}

	options := check.Options{Paths: paths, Config: cfg}
	options.Input.Stdin = command.InOrStdin()

	progress := report.NewProgress(os.Stderr)
	if isTerminal(os.Stderr) {
		options.Progress = progress.Update
	}

	result, err := check.Run(command.Context(), options)

	progress.Clear()

	if err != nil {
		return err
	}

	if f.output == "json" {
		err = report.JSON(command.OutOrStdout(), result)
	} else {
		err = report.Text(command.OutOrStdout(), result, !f.noColor && os.Getenv("NO_COLOR") == "" && isTerminal(os.Stdout))
	}

	if err != nil {
		return err
	}

	return exitCode(result.ExitCode(f.failOnWarn))
}

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}
