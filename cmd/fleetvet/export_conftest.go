package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/export"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/printable"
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

	flags := addOwnFlags(command, "export")
	flags.config.addVersions(command)

	command.RunE = func(command *cobra.Command, args []string) error {
		if args[0] == "" {
			return errors.New("the folder's name is empty")
		}

		cfg, own, err := flags.loadForExport(command)
		if err != nil {
			return err
		}

		if path := holderOf(args[0], flags.options.Policies); path != "" && len(own.Rules) > 0 {
			return fmt.Errorf("conftest would load your rules twice, from %s and as they are exported; export to a folder apart from it", path)
		}

		rules, err := export.Conftest(command.Context(), args[0], cfg, own)
		if err != nil {
			return err
		}

		_, err = fmt.Fprintf(command.OutOrStdout(), "Rules exported to %s: %d\n", printable.Text(args[0]), len(rules))

		return err
	}

	return command
}

// holderOf returns the first of the paths that is at, above or below a directory, or "".
func holderOf(dir string, paths []string) string {
	dir, _ = filepath.Abs(dir)

	for _, path := range paths {
		if absolute, _ := filepath.Abs(path); files.IsWithin(dir, absolute) || files.IsWithin(absolute, dir) {
			return path
		}
	}

	return ""
}
