package main

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/render"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

type diffFlags struct {
	config       configFlags
	maxSize      byteSize
	fetch        fetchFlags
	sources      check.SourceOptions
	base, format string
	exitCode     bool
}

func newDiffCommand() *cobra.Command {
	flags, formats := &diffFlags{maxSize: yamlread.MaxDocumentSize, format: "text"}, slices.Sorted(maps.Keys(render.DiffFormats))

	command := &cobra.Command{
		Use:   "diff --base REV|DIR [PATH...]",
		Short: "Print what a change does to each deployment",
		Example: `  fleetvet diff --base origin/main .
  fleetvet diff --base origin/main -o markdown . >> "$GITHUB_STEP_SUMMARY"`,
		RunE: flags.run,
	}

	flags.config.add(command)
	command.Flags().StringVar(&flags.base, "base", "", "earlier git `revision` or directory to compare with")
	addChoice(command, &flags.format, "output", "o", "format", "output `format`: "+strings.Join(formats, ", ")+" (default text)", formats...)
	command.Flags().BoolVar(&flags.exitCode, "exit-code", false, "exit 1 if the revisions differ")
	command.Flags().Var(&flags.maxSize, "max-document-size", "leave out a larger document; also lifts the limits on values and on a file")
	flags.fetch.add(command)
	addSourceFlags(command, &flags.sources)

	return command
}

func (f *diffFlags) run(command *cobra.Command, paths []string) error {
	if !command.Flags().Changed("base") {
		return errors.New("name the earlier revision, as in: fleetvet diff --base origin/main")
	}

	collectLessOften()

	cfg, err := f.config.load(command)
	if err != nil {
		return err
	}

	options := check.Options{
		Input: deploy.Input{Paths: orWorkDir(paths), Stdin: command.InOrStdin(), MaxDocumentSize: int64(f.maxSize)}, Sources: f.sources, Config: cfg,
	}

	closeBase, err := openBase(command, f.base, f.config, &options)
	if err != nil {
		return err
	}
	defer closeBase()

	done := f.fetch.open(command, &options)
	report, err := check.Diff(command.Context(), options)

	done()

	// From here on a closed pipe may end the process at once.
	if closeBase(); err != nil {
		return err
	}

	if err := render.DiffFormats[f.format](command.OutOrStdout(), report); err != nil || !f.exitCode || !report.HasChanges() {
		return err
	}

	return exitCode(1)
}
