package main

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/checker/access"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/opaeval"
)

// opa eval's exit codes.
const (
	exitEvalFailed exitCode = 1
	exitEvalError  exitCode = 2
)

type evalFlags struct {
	options                opaeval.Options
	config                 configFlags
	format                 string
	stdinQuery, stdinInput bool
	fail, failDefined      bool
	timeout                time.Duration
}

func newEvalCommand() *cobra.Command {
	f := evalFlags{format: opaeval.JSON}

	command := &cobra.Command{
		Use:   "eval QUERY",
		Short: "Evaluate a Rego query on each document, with the rules loaded",
		Long: `Evaluate a Rego query as "opa eval" does, once for each document of the input.
Integers keep every digit, and data.fleetvet.findings holds what the built-in rules find.`,
		Example: `  fleetvet eval -i fleet.yaml data.fleetvet.findings
  fleetvet eval -i fleet.yaml --fail-defined -f raw 'data.fleetvet.findings[_].msg'`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}

	f.config.add(command)
	addAllowFlags(command, &f.options.Allow)

	flags := command.Flags()
	flags.StringVarP(&f.options.Input, "input", "i", "", "YAML or JSON `file` whose documents are the input")
	flags.BoolVarP(&f.stdinInput, "stdin-input", "I", false, "read the input from standard input")
	flags.BoolVar(&f.stdinQuery, "stdin", false, "read the query from standard input")
	flags.StringArrayVarP(&f.options.Data, "data", "d", nil, "load policies and data from this `path`")
	flags.StringArrayVarP(&f.options.Bundles, "bundle", "b", nil, "load the bundle at this `path`")
	flags.StringSliceVar(&f.options.Ignore, "ignore", nil, "load no file or folder whose name matches this `pattern`")
	flags.StringArrayVar(&f.options.Imports, "import", nil, "import this `path` into the query")
	flags.StringVar(&f.options.Package, "package", "", "evaluate the query in this `package`")
	addChoice(command, &f.format, "format", "f", "format", "output `format`: "+strings.Join(opaeval.Formats, ", ")+" (default json)", opaeval.Formats...)
	flags.BoolVar(&f.fail, "fail", false, "exit 1 if the query is undefined for any document")
	flags.BoolVar(&f.failDefined, "fail-defined", false, "exit 1 if the query is defined for any document")
	flags.BoolVar(&f.options.StrictBuiltinErrors, "strict-builtin-errors", false, "stop at a builtin that fails, rather than take it as undefined")
	flags.BoolVar(&f.options.V0Compatible, "v0-compatible", false, "read the query and the policies as Rego v0")
	flags.DurationVar(&f.timeout, "timeout", 0, "give up after this long (default: never)")

	command.MarkFlagsMutuallyExclusive("fail", "fail-defined")
	command.MarkFlagsMutuallyExclusive("input", "stdin-input")
	command.MarkFlagsMutuallyExclusive("stdin", "stdin-input")

	return command
}

func (f *evalFlags) run(command *cobra.Command, args []string) error {
	if err := f.complete(command, args); err != nil {
		return err
	}

	collectLessOften()

	ctx := command.Context()

	if f.timeout != 0 {
		var cancel context.CancelFunc

		ctx, cancel = context.WithTimeout(ctx, f.timeout)
		defer cancel()
	}

	answers, err := opaeval.Run(ctx, f.options)
	if access.IsRefusal(err) {
		return err
	} else if err != nil {
		return f.reportError(command, err)
	}

	if err := opaeval.Write(command.OutOrStdout(), f.format, answers); err != nil {
		return err
	}

	for _, answer := range answers {
		if f.fail && !answer.Defined() || f.failDefined && answer.Defined() {
			return exitEvalFailed
		}
	}

	return nil
}

// complete checks the flags, and fills in the rest of the options.
func (f *evalFlags) complete(command *cobra.Command, args []string) (err error) {
	if f.stdinQuery == (len(args) == 1) {
		return errors.New("give the query either as an argument or, with --stdin, on standard input")
	}

	f.options.Stdin = command.InOrStdin()
	f.options.Prints = func(lines []string) { printLines(command.ErrOrStderr(), lines) }

	if f.stdinInput {
		f.options.Input = deploy.Stdin
	}

	if f.stdinQuery {
		text, err := io.ReadAll(command.InOrStdin())
		if err != nil {
			return err
		}

		args = []string{string(text)}
	}

	f.options.Query = args[0]
	f.options.Config, err = f.config.load(command)

	return err
}

// reportError reports an error as opa eval does: within the JSON, or else on standard error.
func (f *evalFlags) reportError(command *cobra.Command, cause error) error {
	if f.format != opaeval.JSON {
		printLines(command.ErrOrStderr(), strings.Split(strings.ReplaceAll(cause.Error(), "\t", "  "), "\n"))
	} else if err := opaeval.WriteError(command.OutOrStdout(), cause); err != nil {
		return err
	}

	return exitEvalError
}
