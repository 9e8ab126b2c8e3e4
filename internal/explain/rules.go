// Package explain describes the rules, for fleetvet rules and the manual.
package explain

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"golang.org/x/tools/txtar"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/export/portability"
	"github.com/fleetvet/fleetvet/internal/printable"
	"github.com/fleetvet/fleetvet/policies"
)

// RuleList writes a line for each rule, with its severity under the configuration.
// Obstacles says, by id, why a rule of the user's is not portable.
func RuleList(out io.Writer, rules []catalog.Rule, cfg *config.Config, obstacles map[string]string) error {
	portable, err := portability.Load()
	if err != nil {
		return err
	}

	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "RULE\tSEVERITY\tPORTABLE\tTITLE")

	for _, rule := range rules {
		severity, _ := cfg.Severity(rule)

		isPortable := IsPortable(portable, rule)
		if rule.Own && obstacles[rule.ID] != "" {
			isPortable = "no"
		}

		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", printable.Text(rule.ID), severity, isPortable, printable.Text(rule.Title))
	}

	return table.Flush()
}

// IsPortable fills the column of that name.
func IsPortable(portable *portability.Analysis, rule catalog.Rule) string {
	if portable.WhyNot(rule) != "" {
		return "no"
	}

	return "yes"
}

// RulePage explains a rule in Markdown, which reads well on a terminal too.
func RulePage(out io.Writer, rule catalog.Rule) error {
	example, err := rule.Example(policies.Files)
	if err != nil {
		return err
	}

	portable, err := portability.Load()
	if err != nil {
		return err
	}

	var page strings.Builder

	page.WriteString(summary(rule, portable.WhyNot(rule)))

	if example.Config != nil {
		writeFiles(&page, "With", []txtar.File{{Name: config.FileName, Data: example.Config}})
	}

	writeFiles(&page, "In the base,", example.Base)
	writeFiles(&page, "Bad", example.Bad)
	writeFiles(&page, "Good", changedFiles(example.Bad, example.Good))

	_, err = io.WriteString(out, page.String())

	return err
}

// OwnRulePage is RulePage for a rule of the user's, which has no example.
func OwnRulePage(out io.Writer, rule catalog.Rule, obstacle string) error {
	_, err := io.WriteString(out, summary(rule, obstacle))

	return err
}

// summary starts a rule's page. The METADATA of a user's rule may lack any part.
func summary(rule catalog.Rule, obstacle string) string {
	parts := []string{"## " + rule.ID, fmt.Sprintf("%s (%s).", cmp.Or(rule.Title, "A rule of your own"), rule.Severity), rule.Description}
	if rule.Fix != "" {
		parts = append(parts, "Fix: "+rule.Fix)
	}

	parts = append(parts, portabilityLine(obstacle))

	for _, link := range rule.Links {
		parts = append(parts, "See <"+link+">.")
	}

	if rule.Own && rule.File != "" {
		parts = append(parts, "Defined in "+rule.File+".")
	}

	return printable.Lines(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")) + "\n"
}

func portabilityLine(obstacle string) string {
	if obstacle != "" {
		return "Portable: no, it " + obstacle + "."
	}

	return "Portable: yes, stock conftest, OPA and Gatekeeper can run it."
}

func writeFiles(page *strings.Builder, label string, files []txtar.File) {
	for _, file := range files {
		fmt.Fprintf(page, "\n%s `%s`:\n\n```yaml\n%s```\n", label, file.Name, file.Data)
	}
}

// changedFiles leaves out the files that the fix does not touch.
func changedFiles(before, after []txtar.File) []txtar.File {
	return slices.DeleteFunc(after, func(file txtar.File) bool {
		return slices.ContainsFunc(before, func(old txtar.File) bool { return old.Name == file.Name && bytes.Equal(old.Data, file.Data) })
	})
}
