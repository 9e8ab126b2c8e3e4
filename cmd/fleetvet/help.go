package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// flagGroups are the headings of --help. A flag that none of them lists comes first.
var flagGroups = []struct{ heading, names string }{
	{"Output and exit code", "output verbose quiet no-color fail-on-warn fail-on-unchecked no-fail exit-code"},
	{"The cluster", "kubernetes-version agones-version cluster schema-location"},
	{"Remote sources", "fetch cache-dir allow-host"},
	{"Charts and builds", "values set set-string set-json set-file release-name release-namespace api-versions no-build"},
	{"Your policies", "policy namespace all-namespaces data rego-version no-builtin-rules combine strict trace parser suppress-exceptions config-file allow-env"},
	{"Limits", "max-document-size max-render-time"},
}

// switchSuffix is what pflag prints after each boolean flag.
const switchSuffix = "[=true|false]"

// groupFlags makes the help of a command, and of those below it, list the flags under headings.
func groupFlags(root *cobra.Command) {
	cobra.AddTemplateFunc("grouped", groupedUsages)
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), "Flags:\n{{.LocalFlags.FlagUsages | trimTrailingWhitespaces}}", "{{grouped .LocalFlags}}", 1))
}

func groupedUsages(flags *pflag.FlagSet) string {
	sets := make([]pflag.FlagSet, 1+len(flagGroups))

	flags.VisitAll(func(flag *pflag.Flag) {
		group := slices.IndexFunc(flagGroups, func(group struct{ heading, names string }) bool {
			return slices.Contains(strings.Fields(group.names), flag.Name)
		})

		// A heading helps only if the command has the group's first flag.
		if group >= 0 && flags.Lookup(strings.Fields(flagGroups[group].names)[0]) == nil {
			group = -1
		}

		sets[1+group].AddFlag(flag)
	})

	sections := []string{"Flags:\n" + sets[0].FlagUsages()}

	for i, group := range flagGroups {
		if sets[1+i].HasAvailableFlags() {
			sections = append(sections, group.heading+":\n"+sets[1+i].FlagUsages())
		}
	}

	// The padding keeps the columns in line.
	text := strings.ReplaceAll(strings.Join(sections, "\n"), switchSuffix, strings.Repeat(" ", len(switchSuffix)))

	return strings.TrimSpace(text)
}
