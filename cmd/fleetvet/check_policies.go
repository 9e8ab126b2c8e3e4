package main

import (
	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/load"
)

// policyFlags are conftest's flags for the user's own policies.
type policyFlags struct {
	options                   checker.PolicyOptions
	settings                  conftestSettings
	parser                    string
	quiet, suppressExceptions bool
}

func (f *policyFlags) add(command *cobra.Command) {
	addRunFlags(command, &f.options)

	flags := command.Flags()
	flags.BoolVar(&f.options.Alone, "no-builtin-rules", false, "run only your policies, from ./policy unless --policy is given")
	flags.BoolVar(&f.options.Combine, "combine", false, "give your policies all the documents as one input")
	flags.BoolVar(&f.options.Trace, "trace", false, "print each step of your policies to standard error")
	flags.BoolVar(&f.options.Strict, "strict", false, "refuse unused variables and imports in your policies, as OPA's strict mode does")
	addChoice(command, &f.parser, "parser", "", "parser", "read each named file as this `format`, whatever its name: yaml or json", "yaml", "json")
	flags.BoolVar(&f.quiet, "quiet", false, "print no report if the exit code is 0")
	flags.BoolVar(&f.suppressExceptions, "suppress-exceptions", false, "leave the exceptions of your policies out of -o stdout")
	f.settings.add(command)
}

// paths returns those of the flags, or the default that they imply. It is empty unless the flags ask for the user's policies.
func (f *policyFlags) paths() []string {
	if len(f.options.Policies) == 0 && (f.options.Alone || f.settings.file != "") {
		return []string{load.DefaultPolicies}
	}

	return f.options.Policies
}

// load compiles the policies, if any were asked for, into the options.
func (f *policyFlags) load(command *cobra.Command, options *check.Options) (err error) {
	options.Sources.ParsesAnyName, options.PoliciesOnly = f.parser != "", f.options.Alone

	if f.options = f.options.Under(options.Config); len(f.paths()) == 0 {
		load.NoteUnused(f.options, options.Input.Paths)

		err = refuseFlags(command, needsPolicies, append(forPolicies, "policy")...)
	} else {
		err = load.UseDefault(&f.options)
	}

	if err != nil {
		return err
	}

	f.options.Log = func(lines []string) { printLines(command.ErrOrStderr(), lines) }
	options.Policies, err = load.Policies(command.Context(), f.options)

	return err
}
