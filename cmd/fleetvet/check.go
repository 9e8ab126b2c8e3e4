package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/manifest"
	"github.com/fleetvet/fleetvet/internal/report"
)

// checkHook wraps a run. It may change the options first, and may call run more than once.
type checkHook func(ctx context.Context, options *check.Options, run func() (*check.Result, error)) (*check.Result, error)

type checkFlags struct {
	config     *string
	output     string
	failOnWarn bool
	noFail     bool
	noColor    bool
	policies   policyFlags
	maxSize    byteSize
	fixing     checkHook
	rendering  checkHook
}

func newCheckCommand() *cobra.Command {
	flags := &checkFlags{maxSize: manifest.MaxDocumentSize}

	command := &cobra.Command{
		Use:   "check PATH... | -",
		Short: "Check files, folders or standard input",
		Example: `  fleetvet check fleets/
  fleetvet check -p policy/ -o sarif fleets/
  kubectl get fleets -A -o yaml | fleetvet check -`,
		RunE: flags.run,
	}

	flags.config = addConfigFlag(command)
	command.Flags().StringVarP(&flags.output, "output", "o", "text", "output `format`: "+strings.Join(report.Formats(), ", "))
	completeWith(command, "output", report.Formats()...)
	command.Flags().BoolVar(&flags.failOnWarn, "fail-on-warn", false, "exit 1 for warnings and 2 for errors")
	command.Flags().BoolVar(&flags.noFail, "no-fail", false, "exit 0 whatever is found, unless some input cannot be read")
	command.Flags().BoolVar(&flags.noColor, "no-color", false, "use no colour, even on a terminal")
	command.Flags().Var(&flags.maxSize, "max-document-size", "report a larger document as an error, without parsing it; also lifts the limits on values and on a file")
	flags.policies.add(command)

	flags.fixing, flags.rendering = addFixFlags(command), addChartFlags(command)

	return command
}

func (f *checkFlags) run(command *cobra.Command, paths []string) error {
	if len(paths) == 0 {
		return errors.New("name a file or a folder to check, or - for standard input")
	}

	collectLessOften()

	format, err := report.FormatNamed(f.output)
	if err != nil {
		return err
	}

	cfg, err := config.Load(*f.config)
	if err != nil {
		return err
	}

	options := check.Options{Paths: paths, Config: cfg}
	options.Input.Stdin = command.InOrStdin()
	options.Input.MaxDocumentSize = int64(f.maxSize)

	if err := f.policies.load(command, &options); err != nil {
		return err
	}

	progress := report.NewProgress(os.Stderr)
	if isTerminal(os.Stderr) && !f.policies.options.Trace {
		options.Progress = progress.Update
	}

	result, err := f.check(command.Context(), &options)

	progress.Clear()

	if err != nil {
		return err
	}

	if err := f.report(command, format, result); err != nil {
		return err
	}

	if f.noFail && result.HasUnreadable() {
		return exitCode(1)
	} else if f.noFail {
		return nil
	}

	return exitCode(result.ExitCode(f.failOnWarn))
}

func (f *checkFlags) report(command *cobra.Command, format report.Format, result *check.Result) error {
	// Without a working directory, absolute paths only stay absolute.
	workDir, _ := os.Getwd()

	err := format.Write(command.OutOrStdout(), result, report.Options{
		Colour:  !f.noColor && os.Getenv("NO_COLOR") == "" && isTerminal(os.Stdout),
		Version: buildVersion(), WorkDir: workDir,
	})

	// Nothing is skipped in silence, even where the format has no place to say so.
	if err == nil && !format.HasSummary && len(result.Skipped) > 0 {
		fmt.Fprintln(command.ErrOrStderr(), report.Summary(result))
	}

	return err
}

// check puts fixing outermost, so that its second run reads the files of --values again.
func (f *checkFlags) check(ctx context.Context, options *check.Options) (*check.Result, error) {
	return f.fixing(ctx, options, func() (*check.Result, error) {
		return f.rendering(ctx, options, func() (*check.Result, error) { return check.Run(ctx, *options) })
	})
}

// byteSize is a flag written as a Kubernetes quantity.
type byteSize int64

func (s *byteSize) Type() string { return "quantity" }

func (s *byteSize) String() string {
	return resource.NewQuantity(int64(*s), resource.BinarySI).String()
}

func (s *byteSize) Set(text string) error {
	quantity, err := resource.ParseQuantity(text)
	if size := quantity.AsApproximateFloat64(); err != nil || size < 1 || size > 1<<40 {
		return errors.New("want a number of bytes from 1 to 1Ti, such as 500k or 64Mi")
	}

	*s = byteSize(quantity.Value())

	return nil
}

// completeWith offers a flag's values to the shell.
func completeWith(command *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}
