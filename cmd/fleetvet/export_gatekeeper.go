package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/export"
)

func newExportGatekeeperCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "gatekeeper",
		Short: "Print the portable rules as ConstraintTemplates and Constraints",
		Long: `Prints the portable rules for stock Gatekeeper 3.19 or later, with the configuration baked in.
Errors deny and warnings warn, unless the configuration's admission section says otherwise.`,
		Example: `  fleetvet export gatekeeper --only templates | kubectl apply -f -
  fleetvet export gatekeeper --only constraints --enforcement dryrun | kubectl apply -f -`,
		Args: cobra.NoArgs,
	}

	var only string

	flags := addOwnFlags(command, "export")
	flags.config.addVersions(command)
	flags.config.addEnforcement(command)
	addChoice(command, &only, "only", "", "part", "print one `part`: templates, or the constraints, which a cluster takes only after those", "constraints", "templates")

	command.RunE = func(command *cobra.Command, _ []string) error {
		cfg, own, err := flags.loadForExport(command)
		if err != nil {
			return err
		}

		manifests, err := export.Gatekeeper(command.Context(), cfg, own)
		if err != nil {
			return err
		}

		for _, text := range manifests.Notes {
			note(command, text)
		}

		parts := map[string][]byte{
			"templates": manifests.Templates, "constraints": manifests.Constraints, "": slices.Concat(manifests.Templates, manifests.Constraints),
		}
		_, err = command.OutOrStdout().Write(parts[only])

		return err
	}

	return command
}
