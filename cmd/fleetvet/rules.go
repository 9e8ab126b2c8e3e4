package main

import (
	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/report"
)

func newRulesCommand() *cobra.Command {
	command := &cobra.Command{
		Use:               "rules [ID | FAMILY]",
		Short:             "List the rules, or explain one with a bad and a good example",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeRuleIDs,
	}
	configFile := addConfigFlag(command)

	command.RunE = func(command *cobra.Command, args []string) error {
		known, err := catalog.Load()
		if err != nil {
			return err
		}

		rules := known.Rules

		if len(args) == 1 {
			if rule, found := known.Rule(args[0]); found {
				return report.RulePage(command.OutOrStdout(), rule)
			}

			if rules, err = known.Select(args[0]); err != nil {
				return err
			}
		}

		cfg, err := config.Load(*configFile)
		if err != nil {
			return err
		}

		return report.RuleList(command.OutOrStdout(), rules, cfg)
	}

	return command
}

func completeRuleIDs(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	known, err := catalog.Load()
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}

	ids := make([]string, len(known.Rules))
	for i, rule := range known.Rules {
		ids[i] = cobra.CompletionWithDesc(rule.ID, rule.Title)
	}

	return ids, cobra.ShellCompDirectiveNoFileComp
}
