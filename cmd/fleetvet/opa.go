package main

import (
	"errors"

	opa "github.com/open-policy-agent/opa/cmd"
	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/checker/access"
)

func newOPACommand() *cobra.Command {
	return &cobra.Command{
		Use:   "opa COMMAND",
		Short: "Run OPA's own command line, with fleetvet's builtins",
		// OPA's commands keep a root of their own: they derive their environment
		// variables from it, and have their own exit codes.
		DisableFlagParsing: true,
		RunE: func(command *cobra.Command, args []string) error {
			access.Lift()

			root := opaRoot()
			root.SetArgs(args)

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

func opaRoot() *cobra.Command {
	root := opa.RootCommand
	root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "fleetvet opa"}

	return root
}
