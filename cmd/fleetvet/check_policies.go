package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/checker/conftest"
	"github.com/fleetvet/fleetvet/internal/report"
)

// policyFlags are conftest's flags for the user's own policies.
type policyFlags struct {
	options conftest.Options
	alone   bool
}

func (f *policyFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringSliceVarP(&f.options.Policies, "policy", "p", nil, "also run the conftest policies in this `folder` or file")
	flags.BoolVar(&f.alone, "no-builtin-rules", false, "run only your policies, from ./policy unless --policy is given")
	flags.StringSliceVarP(&f.options.Namespaces, "namespace", "n", []string{conftest.DefaultNamespace}, "Rego `package` of your policies to run, or a glob")
	flags.BoolVar(&f.options.AllNamespaces, "all-namespaces", false, "run every Rego package of your policies")
	flags.StringSliceVarP(&f.options.Data, "data", "d", nil, "YAML or JSON data for your policies, from this `folder` or file")
	flags.BoolVar(&f.options.Combine, "combine", false, "give your policies all the documents as one input")
	flags.StringVar(&f.options.RegoVersion, "rego-version", "v1", "Rego `version` of your policies: v0 or v1")
	flags.BoolVar(&f.options.Trace, "trace", false, "print each step of your policies to standard error")
	completeWith(command, "rego-version", "v0", "v1")
}

// load compiles the policies, if any were asked for, into the options.
func (f *policyFlags) load(command *cobra.Command, options *check.Options) (err error) {
	if len(f.options.Policies) == 0 && f.alone {
		f.options.Policies = []string{"policy"}
	}

	if len(f.options.Policies) == 0 {
		for _, name := range []string{"policy", "namespace", "all-namespaces", "data", "combine", "rego-version", "trace"} {
			if command.Flags().Changed(name) {
				return fmt.Errorf("--%s is for your own Rego policies; name their folder with --policy", name)
			}
		}

		return nil
	}

	f.options.Log = func(lines []string) { printLines(command.ErrOrStderr(), lines) }
	options.PoliciesOnly = f.alone
	options.Policies, err = check.LoadPolicies(command.Context(), f.options)

	return err
}

// printLines writes once, so that the lines of two workers do not mix.
func printLines(out io.Writer, lines []string) {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(report.PrintableLine(line) + "\n")
	}

	fmt.Fprint(out, text.String())
}
