package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/conftest"
	"github.com/fleetvet/fleetvet/internal/checker/gatekeeper"
	"github.com/fleetvet/fleetvet/internal/checker/load"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/spell"
)

// policyFlags are conftest's flags for the user's own policies.
type policyFlags struct {
	options                   checker.PolicyOptions
	alone                     bool
	settings                  conftestSettings
	parser                    string
	quiet, suppressExceptions bool
}

func (f *policyFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringSliceVarP(&f.options.Policies, "policy", "p", nil, "also run the conftest policies and Gatekeeper Constraints in this `folder` or file")
	flags.BoolVar(&f.alone, "no-builtin-rules", false, "run only your policies, from ./policy unless --policy is given")
	flags.StringSliceVarP(&f.options.Namespaces, "namespace", "n", nil, "Rego `package` of your policies to run, or a glob (default "+conftest.DefaultNamespace+")")
	flags.BoolVar(&f.options.AllNamespaces, "all-namespaces", false, "run every Rego package of your policies")
	flags.StringSliceVarP(&f.options.Data, "data", "d", nil, "YAML or JSON data for your policies, from this `folder` or file")
	flags.BoolVar(&f.options.Combine, "combine", false, "give your policies all the documents as one input")
	flags.StringVar(&f.options.RegoVersion, "rego-version", "v1", "Rego `version` of your policies: v0 or v1")
	flags.BoolVar(&f.options.Trace, "trace", false, "print each step of your policies to standard error")
	flags.BoolVar(&f.options.Strict, "strict", false, "refuse unused variables and imports in your policies, as OPA's strict mode does")
	flags.StringVar(&f.parser, "parser", "", "read each named file as this `format`, whatever its name: yaml or json")
	flags.BoolVar(&f.quiet, "quiet", false, "print no report if the exit code is 0")
	flags.BoolVar(&f.suppressExceptions, "suppress-exceptions", false, "leave the exceptions of your policies out of -o stdout")
	f.settings.add(command)
	addAllowFlags(command, &f.options.Allow)
	completeWith(command, "rego-version", "v0", "v1")
	completeWith(command, "parser", parsers...)
}

// parsers are the formats of conftest's that fleetvet reads. Its one reader takes both.
var parsers = []string{"yaml", "json"}

// readSettings applies conftest.toml if the user's policies are asked for.
func (f *policyFlags) readSettings(command *cobra.Command) error {
	if len(f.options.Policies) > 0 || f.alone || f.settings.file != "" {
		return f.settings.apply(command, &f.options)
	}

	return nil
}

// paths returns those of the flags, or the default that they imply.
func (f *policyFlags) paths() []string {
	if len(f.options.Policies) == 0 && (f.alone || f.settings.file != "") {
		return []string{defaultPolicies}
	}

	return f.options.Policies
}

func useDefaultPolicies(options *checker.PolicyOptions) error {
	options.Policies = []string{defaultPolicies}

	return workingCheckout().CheckPolicies(defaultPolicies)
}

// noteUnused names the policies that are there and not run.
func noteUnused(command *cobra.Command) {
	if files.IsRegular(files.Tree{}, defaultSettings) {
		note(command, defaultSettings+" is not read; add -c "+defaultSettings+" to run your policies with it")
	} else if workingCheckout().CheckPolicies(defaultPolicies) != nil {
		return
	} else if found, _ := gatekeeper.Find(defaultPolicies); conftest.HasRego(defaultPolicies) || slices.ContainsFunc(found, gatekeeper.IsConstraint) {
		note(command, "./"+defaultPolicies+" is not run; add -p "+defaultPolicies+" to run it")
	}
}

// load compiles the policies, if any were asked for, into the options.
func (f *policyFlags) load(command *cobra.Command, options *check.Options) (err error) {
	if options.Sources.ParsesAnyName = f.parser != ""; f.parser != "" && !slices.Contains(parsers, f.parser) {
		return errors.New(spell.Unknown("parser", f.parser, parsers))
	}

	if len(options.Config.Policies.Paths)+len(f.options.Policies) == 0 && len(f.paths()) > 0 {
		if err := useDefaultPolicies(&f.options); err != nil {
			return err
		}
	}

	if f.options = givenOptions(command, f.options).Under(options.Config); len(f.options.Policies) == 0 {
		noteUnused(command)

		return requirePolicies(command, f.options, "policy", "namespace", "all-namespaces", "data", "combine", "rego-version", "strict", "trace")
	}

	f.options.Log = func(lines []string) { printLines(command.ErrOrStderr(), lines) }
	f.options.Note = func(text string) { note(command, text) }
	f.options.Alone, options.PoliciesOnly = f.alone, f.alone
	options.Policies, err = load.Policies(command.Context(), f.options)

	return err
}
