package main

import (
	"errors"

	"github.com/spf13/cobra"
)

func newExportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "export",
		Short: "Write the rules for stock conftest, OPA or Gatekeeper, or the webhook's manifests",
		// Left to itself, cobra answers a misspelled target with help on stdout and exit code 0.
		RunE: func(*cobra.Command, []string) error {
			return errors.New("name what to export: conftest, gatekeeper or webhook")
		},
	}
	command.AddCommand(newExportConftestCommand(), newExportGatekeeperCommand(), newExportWebhookCommand())

	return command
}
