package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/config"
)

func newExportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "export",
		Short: "Write the rules for stock conftest, OPA or Gatekeeper, the webhook's manifests, or the configuration's schema",
		// Left to itself, cobra answers a misspelled target with help on stdout and exit code 0.
		RunE: func(*cobra.Command, []string) error {
			return errors.New("name what to export: conftest, gatekeeper, webhook or schema")
		},
	}
	command.AddCommand(newExportConftestCommand(), newExportGatekeeperCommand(), newExportWebhookCommand(), newExportSchemaCommand())

	return command
}

func newExportSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON schema of " + config.FileName + ", for an editor",
		Example: "  fleetvet export schema > .fleetvet.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			schema, err := config.Schema()
			if err == nil {
				_, err = fmt.Fprintf(command.OutOrStdout(), "%s\n", schema)
			}

			return err
		},
	}
}
