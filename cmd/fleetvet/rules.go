package main

import (
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/explain"
	"github.com/fleetvet/fleetvet/internal/export"
	"github.com/fleetvet/fleetvet/internal/finding"
)

func newRulesCommand() *cobra.Command {
	command := &cobra.Command{
		Use:               "rules [ID | FAMILY | unchecked[/REASON]]",
		Short:             "List the rules, or explain a rule or a reason why something is not checked",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeRuleIDs,
	}
	flags := addOwnFlags(command, "list")

	command.RunE = func(command *cobra.Command, args []string) error {
		if len(args) == 1 && (catalog.Rule{ID: args[0]}).Family() == finding.ReasonFamily {
			return explainReason(command.OutOrStdout(), args[0])
		}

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

		all := &catalog.Catalog{Rules: slices.Concat(known.Rules, policies.Rules())}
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

func explainReason(out io.Writer, name string) error {
	if name == finding.ReasonFamily {
		return explain.Reasons(out, finding.Reasons...)
	}

	reason, err := catalog.Reason(name)
	if err != nil {
		return err
	}

	return explain.Reasons(out, reason)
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
