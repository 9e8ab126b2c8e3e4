package main

import (
	"cmp"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/report"
	"github.com/fleetvet/fleetvet/internal/verify"
)

type verifyFlags struct {
	options                 verify.Options
	settings                conftestSettings
	config                  *string
	output                  string
	quiet, verbose, noColor bool
}

func newVerifyCommand() *cobra.Command {
	var f verifyFlags

	command := &cobra.Command{
		Use:   "verify [-p DIR] [SUITE...]",
		Short: "Run the tests of your own policies",
		Long: `Run the tests of your own policies: Rego tests as "conftest verify" does, and suites as "gator verify" does.

A SUITE is a file, a folder, or DIR/... for a folder and all below it. With none, the suites
are those under --policy. It exits 1 if a test fails, and 3 if there is no test.`,
		Example: `  fleetvet verify
  fleetvet verify -p policy/ -o junit
  fleetvet verify library/... --run 'owner//^missing'`,
		RunE: f.run,
	}

	flags, policies := command.Flags(), &f.options.Policies
	flags.StringSliceVarP(&policies.Policies, "policy", "p", nil, "run the tests in this `folder` or file (default: policies.paths, or else policy, unless a SUITE is named)")
	flags.StringSliceVarP(&policies.Data, "data", "d", nil, "YAML or JSON data for the Rego tests, from this `folder` or file")
	flags.StringSliceVarP(&policies.Namespaces, "namespace", "n", nil, "run only the Rego tests of this `package`, or of a glob")
	flags.StringVar(&policies.RegoVersion, "rego-version", "v1", "Rego `version` of the .rego files: v0 or v1")
	flags.BoolVar(&policies.Strict, "strict", false, "refuse unused variables and imports, as OPA's strict mode does")
	flags.BoolVar(&policies.Trace, "trace", false, "print each step to standard error")
	flags.BoolVar(&f.options.BuiltinErrors, "show-builtin-errors", true, "fail a Rego test in which a builtin fails, unless policies.builtinErrors is undefined")
	flags.StringVarP(&f.options.Run, "run", "r", "", "run only the tests whose name matches this `regexp`, or TEST//CASE")
	flags.StringVarP(&f.output, "output", "o", "text", "output `format`: "+strings.Join(report.Formats(), ", "))
	flags.BoolVar(&f.quiet, "quiet", false, "print no report if every test passes")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "list the tests that pass too")
	flags.BoolVar(&f.noColor, "no-color", false, "use no colour, even on a terminal")
	f.settings.add(command)
	addAllowFlags(command, &policies.Allow)
	f.config = addConfigFlag(command)
	completeWith(command, "output", report.Formats()...)
	completeWith(command, "rego-version", "v0", "v1")

	return command
}

func (f *verifyFlags) run(command *cobra.Command, suites []string) error {
	collectLessOften()

	policies := &f.options.Policies

	if runsRego := len(suites) == 0 || len(policies.Policies) > 0; runsRego || f.settings.file != "" {
		// The namespace in conftest.toml is meant for check. Here it would leave tests out in silence.
		if err := f.settings.apply(command, policies, "namespace"); err != nil {
			return err
		}
	}

	if len(suites) == 0 || len(policies.Policies) > 0 {
		// Naming a path of policies keeps Load from refusing the ids of the user's rules, which tests do not need.
		cfg, err := config.Load(*f.config, defaultPolicies)
		if err != nil {
			return err
		}

		if cfg.Policies.UndefinedOnError && !command.Flags().Changed("show-builtin-errors") {
			f.options.BuiltinErrors = false
		}

		// As in conftest.toml, the configuration's namespaces are meant for check.
		namespaces := policies.Namespaces
		*policies = givenOptions(command, *policies).Under(cfg)

		if policies.Namespaces = namespaces; len(policies.Policies) == 0 {
			if err := useDefaultPolicies(policies); err != nil {
				return err
			}
		}
	}

	format, err := report.FormatNamed(f.output)
	if err != nil {
		return err
	}

	f.options.Suites = suites
	policies.Note = func(text string) { note(command, text) }
	policies.Log = func(lines []string) { printLines(command.ErrOrStderr(), lines) }

	outcomes, err := verify.Run(command.Context(), f.options)
	if err != nil {
		return err
	}

	out := command.OutOrStdout()
	if f.quiet && verify.Count(outcomes, verify.Passed) == len(outcomes) {
		out = io.Discard
	}

	if f.output == "text" {
		err = verify.WriteText(out, outcomes, f.verbose)
	} else {
		err = cmp.Or(format.Write(out, verify.AsResult(outcomes), reportOptions(f.noColor)), listSkipped(command, outcomes))
	}

	if err != nil {
		return err
	}

	return exitCode(min(verify.Count(outcomes, verify.Failed), 1))
}

// listSkipped serves the formats that have no place for a skipped test.
func listSkipped(command *cobra.Command, outcomes []verify.Outcome) error {
	if verify.Count(outcomes, verify.Skipped) == 0 {
		return nil
	}

	return verify.WriteText(command.ErrOrStderr(), outcomes, false)
}
