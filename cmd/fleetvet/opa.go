package main

import (
	"errors"
	"os"
	"slices"
	"strings"

	opa "github.com/open-policy-agent/opa/cmd"
	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/checker/access"
	"github.com/fleetvet/fleetvet/internal/checker/conftest"
	"github.com/fleetvet/fleetvet/internal/checker/rules"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/opaeval"
)

func newOPACommand() *cobra.Command {
	return &cobra.Command{
		Use:   "opa COMMAND",
		Short: "Run OPA's own command line, with fleetvet's builtins and library",
		// OPA's commands keep a root of their own: they derive their environment
		// variables from it, and have their own exit codes.
		DisableFlagParsing: true,
		RunE: func(command *cobra.Command, args []string) error {
			access.Lift()

			root := opaRoot()
			root.SetArgs(args)

			defer addLibrary(root)()

			err := root.ExecuteContext(command.Context())
			if exit, ok := errors.AsType[*opa.ExitError](err); ok {
				return exitCode(exit.Exit)
			}

			if err != nil {
				return exitCode(1)
			}

			return nil
		},
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			var names []string

			if len(args) == 0 {
				for _, command := range opaRoot().Commands() {
					names = append(names, cobra.CompletionWithDesc(command.Name(), command.Short))
				}
			}

			return names, cobra.ShellCompDirectiveDefault
		},
	}
}

// addLibrary gives OPA's commands what a policy has under the other commands, and returns a function that cleans up.
func addLibrary(root *cobra.Command) func() {
	var anchor string

	conftest.RegisterBuiltins()

	root.PersistentPreRunE = func(command *cobra.Command, args []string) error {
		library := rules.Library(func() (catalog.Configuration, error) { return config.Load("") })
		library.Queried = queriedBy(command, args)
		ast.DefaultModuleLoader(library.Load)

		if len(library.Queried) == 0 || command.Name() == "run" {
			return nil
		}

		file, err := os.CreateTemp("", "fleetvet-*.rego")
		if err != nil {
			return err
		}

		anchor = file.Name()
		_, err = file.WriteString(opaeval.Anchor)

		return errors.Join(err, file.Close(), command.Flags().Set("data", anchor))
	}

	return func() { _ = os.Remove(anchor) }
}

// queriedBy returns the paths in the library that a command's queries read. A query that is yet to come may read either public one.
func queriedBy(command *cobra.Command, args []string) []ast.Ref {
	isFromStdin, _ := command.Flags().GetBool("stdin")

	switch name := command.Name(); {
	case name == "run" || isFromStdin:
		return []ast.Ref{catalog.V1, catalog.Findings}
	case name != "eval" && name != "bench" || len(args) == 0:
		return nil
	}

	query := opaeval.Options{
		Query: args[0], Package: command.Flag("package").Value.String(),
		Imports: strings.FieldsFunc(command.Flag("import").Value.String(), func(char rune) bool { return char == ',' }),
	}

	// A query for all of data means the user's own.
	return slices.DeleteFunc(query.Paths(), func(path ast.Ref) bool { return !path.HasPrefix(catalog.Root) })
}

func opaRoot() *cobra.Command {
	root := opa.RootCommand
	root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "fleetvet opa"}

	// Stock opa run asks GitHub for its newest release, which says nothing of the OPA that is built in here.
	if run, _, err := root.Find([]string{"run"}); err == nil {
		flag := run.Flag("skip-version-check")
		flag.DefValue, _ = "true", flag.Value.Set("true")
	}

	return root
}
