package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/spell"
)

var enforcements = []string{string(config.Deny), string(config.Warn), string(config.DryRun)}

func addEnforcementFlag(command *cobra.Command, action *config.Action) {
	command.Flags().Func("enforcement", "`action` in place of admission.enforcement: "+strings.Join(enforcements, ", "), func(text string) error {
		if !slices.Contains(enforcements, text) {
			return errors.New(spell.Unknown("enforcement", text, enforcements))
		}

		*action = config.Action(text)

		return nil
	})
	completeWith(command, "enforcement", enforcements...)
}
