package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/checker/load"
	"github.com/fleetvet/fleetvet/internal/explain"
	"github.com/fleetvet/fleetvet/internal/export"
)

func newRulesCommand() *cobra.Command {
	command := &cobra.Command{
		Use:               "rules [ID | FAMILY]",
		Short:             "List the rules, or explain one with a bad and a good example",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeRuleIDs,
	}
	flags := addOwnFlags(command, "list")

	command.RunE = func(command *cobra.Command, args []string) error {
		known, err := catalog.Load()
		if err != nil {
			return err
		}

		if len(args) == 1 {
			if rule, found := known.Rule(args[0]); found {
				return explain.RulePage(command.OutOrStdout(), rule)
			}
		}

		cfg, policies, err := flags.load(command)
		if err != nil {
			return err
		}

		own, err := export.NewOwn(policies)
		if err != nil {
			return err
		}

		all := &catalog.Catalog{Rules: slices.Concat(known.Rules, load.OwnRules(policies))}
		rules := all.Rules

		if len(args) == 1 {
			if rules, err = all.Select(args[0]); err != nil {
				return err
			}

			if rules[0].ID == args[0] {
				return explain.OwnRulePage(command.OutOrStdout(), rules[0], own.Obstacles[args[0]])
			}
		}

		return explain.RuleList(command.OutOrStdout(), rules, cfg, own.Obstacles)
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
