package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/export"
	"github.com/fleetvet/fleetvet/internal/report"
)

func newExportConftestCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "conftest DIR",
		Short: "Write the portable rules as pure Rego, for stock conftest and OPA",
		Long: `Writes the portable rules to DIR/fleetvet as pure Rego, with the configuration baked in.
It replaces and removes only files that it wrote itself. "fleetvet rules" shows which rules are portable.`,
		Example: `  fleetvet export conftest policy
  conftest test -p policy fleets/
  opa eval -d policy -i fleet.yaml data.fleetvet.findings`,
		Args: cobra.ExactArgs(1),
	}

	var versions cluster.Profile

	addVersionFlags(command, &versions)
	configFile := addConfigFlag(command)

	command.RunE = func(command *cobra.Command, args []string) error {
		if args[0] == "" {
			return errors.New("the folder's name is empty")
		}

		cfg, err := config.Load(*configFile)
		if err != nil {
			return err
		}

		cfg.Override(versions)

		rules, err := export.Conftest(command.Context(), args[0], cfg)
		if err != nil {
			return err
		}

		_, err = fmt.Fprintf(command.OutOrStdout(), "Rules exported to %s: %d\n", report.Printable(args[0]), len(rules))

		return err
	}

	return command
}
