package main

import (
	"cmp"
	"io"

	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/checker/load"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/report"
	"github.com/fleetvet/fleetvet/internal/verify"
)

type verifyFlags struct {
	options  verify.Options
	settings conftestSettings
	config   configFlags
	output   outputFlags
	quiet    bool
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
	addPolicyFlags(command, policies,
		"run the tests in this `folder` or file (default: policies.paths, or else policy, unless a SUITE is named)",
		"run only the Rego tests of this `package`, or of a glob")
	flags.BoolVar(&policies.Strict, "strict", false, "refuse unused variables and imports, as OPA's strict mode does")
	flags.BoolVar(&policies.Trace, "trace", false, "print each step to standard error")
	flags.BoolVar(&f.options.BuiltinErrors, "show-builtin-errors", true, "fail a Rego test in which a builtin fails, unless policies.builtinErrors is undefined")
	flags.StringVarP(&f.options.Run, "run", "r", "", "run only the tests whose name matches this `regexp`, or TEST//CASE")
	flags.BoolVar(&f.quiet, "quiet", false, "print no report if every test passes")
	flags.BoolVarP(&f.output.verbose, "verbose", "v", false, "list the tests that pass too")
	flags.BoolVar(&f.output.noColor, "no-color", false, "use no colour, even on a terminal")
	f.settings.add(command)
	addAllowFlags(command, &policies.Allow)
	f.config.addFile(command)
	f.output.add(command)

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
		cfg, err := config.Load(f.config.file, load.DefaultPolicies)
		if err != nil {
			return err
		}

		if cfg.Policies.UndefinedOnError && !command.Flags().Changed("show-builtin-errors") {
			f.options.BuiltinErrors = false
		}

		// As in conftest.toml, the configuration's namespaces are meant for check.
		namespaces := policies.Namespaces
		*policies = policies.Under(cfg)
		policies.Namespaces = namespaces

		if err := load.UseDefault(policies); err != nil {
			return err
		}
	}

	format, err := report.FormatNamed(f.output.name)
	if err != nil {
		return err
	}

	f.options.Suites = suites
	policies.Log = func(lines []string) { printLines(command.ErrOrStderr(), lines) }

	outcomes, err := verify.Run(command.Context(), f.options)
	if err != nil {
		return err
	}

	out := command.OutOrStdout()
	if f.quiet && verify.Count(outcomes, verify.Passed) == len(outcomes) {
		out = io.Discard
	}

	if f.output.name == "text" {
		err = verify.WriteText(out, outcomes, f.output.verbose)
	} else {
		err = cmp.Or(format.Write(out, verify.AsResult(outcomes), f.output.options()), listSkipped(command, outcomes))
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
