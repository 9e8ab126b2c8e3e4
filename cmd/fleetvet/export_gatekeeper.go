package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/export"
	"github.com/fleetvet/fleetvet/internal/spell"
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

	var (
		versions    cluster.Profile
		enforcement config.Action
	)

	addVersionFlags(command, &versions)
	addEnforcementFlag(command, &enforcement)
	flags := addOwnFlags(command, "export")
	only := command.Flags().String("only", "", "print one `part`: templates, or the constraints, which a cluster takes only after those")

	command.RunE = func(command *cobra.Command, _ []string) error {
		cfg, own, err := flags.loadForExport(command)
		if err != nil {
			return err
		}

		applyVersions(command, cfg, versions)
		cfg.Admission().Enforce(enforcement)

		manifests, err := export.Gatekeeper(command.Context(), cfg, own)
		if err != nil {
			return err
		}

		for _, text := range manifests.Notes {
			note(command, text)
		}

		var stream []byte

		switch *only {
		case "":
			stream = slices.Concat(manifests.Templates, manifests.Constraints)
		case "templates":
			stream = manifests.Templates
		case "constraints":
			stream = manifests.Constraints
		default:
			return errors.New("--only: " + spell.Unknown("part", *only, []string{"constraints", "templates"}))
		}

		_, err = command.OutOrStdout().Write(stream)

		return err
	}

	return command
}
