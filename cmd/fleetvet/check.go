package main

import (
	"cmp"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/report"
	"github.com/fleetvet/fleetvet/internal/triage"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

type checkFlags struct {
	config     configFlags
	output     outputFlags
	stdinName  string
	base       string
	strictness triage.Strictness
	policies   policyFlags
	maxSize    byteSize
	fixing     fixFlags
	fetch      fetchFlags
	sources    check.SourceOptions
}

func newCheckCommand() *cobra.Command {
	flags := &checkFlags{maxSize: yamlread.MaxDocumentSize}

	command := &cobra.Command{
		Use:   "check [PATH... | -]",
		Short: "Check files, folders or standard input",
		Example: `  fleetvet check --fetch .
  fleetvet check --base origin/main fleets/
  fleetvet check -p policy/ -o sarif fleets/
  kubectl get fleets -A -o yaml | fleetvet check -`,
		RunE: flags.run,
	}

	flags.config.add(command)
	flags.output.add(command)
	command.Flags().BoolVar(&flags.strictness.FailOnWarn, "fail-on-warn", false, "exit 1 for warnings and 2 for errors")
	command.Flags().BoolVar(&flags.strictness.NoFail, "no-fail", false, "exit 0 whatever is found, unless some input cannot be read")
	command.Flags().BoolVar(&flags.strictness.FailOnUnchecked, "fail-on-unchecked", false, "exit 1 if anything that may be meant for a cluster was not checked")
	command.Flags().BoolVar(&flags.output.verbose, "verbose", false, "list each thing that was not checked, with the reason")
	command.Flags().BoolVar(&flags.output.noColor, "no-color", false, "use no colour, even on a terminal")
	command.Flags().Var(&flags.maxSize, "max-document-size", "report a larger document as an error, without parsing it; also lifts the limits on values and on a file")
	command.Flags().StringVar(&flags.stdinName, "stdin-filename", "", "read standard input in the place of this `file`, within its chart or kustomization")
	command.Flags().StringVar(&flags.base, "base", "", "earlier git `revision` or directory: report only what is new, and check each change as an update")
	flags.policies.add(command)
	flags.fixing.add(command)
	flags.fetch.add(command)
	addSourceFlags(command, &flags.sources)

	return command
}

func (f *checkFlags) run(command *cobra.Command, paths []string) error {
	if f.stdinName == "" {
		paths = orWorkDir(paths)
	}

	collectLessOften()

	if len(f.policies.paths()) > 0 {
		if err := f.policies.settings.apply(command, &f.policies.options); err != nil {
			return err
		}
	}

	format, err := report.FormatNamed(f.output.name)
	if err != nil {
		return err
	}

	cfg, err := f.config.load(command, f.policies.paths()...)
	if err != nil {
		return err
	}

	options := check.Options{
		Input: deploy.Input{Paths: paths, Stdin: command.InOrStdin(), MaxDocumentSize: int64(f.maxSize)}, Sources: f.sources, Config: cfg,
	}

	if f.stdinName != "" {
		if options.Input, err = options.Input.WithStdinAs(f.stdinName); err != nil {
			return fmt.Errorf("--stdin-filename: %w", err)
		}
	}

	if err := f.policies.load(command, &options); err != nil {
		return err
	}

	closeBase, err := openBase(command, f.base, f.config, &options, f.policies.paths()...)
	if err != nil {
		return err
	}
	defer closeBase()

	if options.Base != nil {
		options.Base.ComparesGaps = f.strictness.FailOnUnchecked
	}

	f.fetch.hosts = f.policies.options.Allow.Hosts
	done := f.fetch.open(command, &options)

	if isTerminal(os.Stderr) && !f.policies.options.Trace {
		options.Progress = f.fetch.progress.Update
	}

	result, err := f.fixing.check(command, options)

	// From here on a closed pipe may end the process at once.
	done()
	closeBase()

	if err != nil {
		return err
	}

	for _, text := range result.Notes {
		note(command, text)
	}

	if f.output.verbose {
		f.fetch.list(command)
	}

	if err := cmp.Or(f.report(command, format, result), result.Undownloaded); err != nil {
		return err
	}

	return exitCode(result.ExitCode(f.strictness))
}

func (f *checkFlags) report(command *cobra.Command, format report.Format, result *triage.Result) error {
	out := command.OutOrStdout()
	if f.policies.quiet && result.ExitCode(f.strictness) == 0 {
		out, format.HasSummary = io.Discard, false
	}

	options := f.output.options()
	options.SuppressExceptions, options.FailsOnUnchecked = f.policies.suppressExceptions, f.strictness.FailOnUnchecked

	err := format.Write(out, result, options)

	// Nothing is skipped in silence, even where the format has no place to say so.
	if err == nil && !format.HasSummary && (len(result.Unchecked) > 0 || result.Assumed != "") {
		fmt.Fprintln(command.ErrOrStderr(), report.Summary(result, options))
	}

	return err
}
