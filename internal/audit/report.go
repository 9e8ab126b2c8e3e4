package audit

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/printable"
	"github.com/fleetvet/fleetvet/internal/report"
)

// maxListed is how many findings the text shows for one rule in one namespace.
const maxListed = 5

// actions are in the order of the report. An object is counted under the first that it has.
var actions = []struct{ name, heading, outcome string }{
	{string(config.Deny), "would deny", "would be denied"},
	{string(config.Warn), "would warn", "warned of"},
	{string(config.DryRun), "would only log", "only logged"},
	{acrossObjects, "across objects", "with findings only across objects"},
}

// WriteText groups the findings by action, rule and namespace, and ends with the Summary.
func (r *Result) WriteText(w io.Writer, verbose bool) error {
	out := bufio.NewWriter(w)

	for _, action := range actions {
		findings := slices.DeleteFunc(slices.Clone(r.Findings), func(found finding.Finding) bool { return found.Action != action.name })

		for rule, ofRule := range grouped(findings, func(found finding.Finding) string { return found.Rule }) {
			fmt.Fprintf(out, "%s: %s (%s)\n", action.heading, printable.Text(rule), objects(len(titles(ofRule))))
			r.writeRule(out, ofRule, verbose)
			fmt.Fprintln(out)
		}
	}

	fmt.Fprintln(out, r.Summary(verbose))

	return out.Flush()
}

func (r *Result) writeRule(out *bufio.Writer, findings []finding.Finding, verbose bool) {
	// A fix that all the findings share is said once.
	fix := findings[0].Fix
	if slices.ContainsFunc(findings, func(found finding.Finding) bool { return found.Fix != fix }) {
		fix = ""
	}

	for namespace, here := range grouped(findings, func(found finding.Finding) string { return found.Object.Namespace }) {
		heading := "in namespace " + namespace
		if namespace == "" {
			heading = "in no namespace"
		}

		fmt.Fprintf(out, "  %s (%s)\n", printable.Text(heading), objects(len(titles(here))))

		for i, found := range here {
			if i == maxListed && !verbose {
				fmt.Fprintf(out, "    and %d more (--verbose lists them)\n", len(here)-i)

				break
			}

			fmt.Fprintln(out, "    "+printable.Line(describe(found)))

			if fix == "" && found.Fix != "" {
				fmt.Fprintln(out, "      fix: "+printable.Text(found.Fix))
			}
		}
	}

	if fix != "" {
		fmt.Fprintln(out, "  fix: "+printable.Text(fix))
	}
}

func describe(found finding.Finding) string {
	where := found.Object.String()
	if len(found.Path) > 0 {
		where += ", at " + found.Path.String()
	}

	if found.At.Line > 0 {
		where += fmt.Sprintf(" (%s:%d)", found.At.File, found.At.Line)
	}

	return where + ": " + found.Message
}

// Summary counts the objects by what the webhook would do with them, above the summary of a check.
func (r *Result) Summary(verbose bool) string {
	var parts []string

	counted := map[finding.Ref]bool{}

	for i, action := range actions {
		before := len(counted)

		for _, found := range r.Findings {
			if found.Action == action.name {
				counted[found.Object] = true
			}
		}

		switch count := len(counted) - before; {
		case i == 0:
			parts = append(parts, objects(count)+" "+action.outcome)
		case count > 0:
			parts = append(parts, fmt.Sprintf("%d %s", count, action.outcome))
		}
	}

	text := strings.Join(parts, ", ") + "\n"

	var exempt []string
	for _, why := range slices.Sorted(maps.Keys(r.Exempt)) {
		exempt = append(exempt, objects(r.Exempt[why])+" "+string(why))
	}

	if exempt != nil {
		text += "exempt: " + strings.Join(exempt, ", ") + "\n"
	}

	return text + report.Summary(r.Result, report.Options{Verbose: verbose})
}

// grouped yields the findings under each key, with the keys in order.
func grouped(findings []finding.Finding, key func(finding.Finding) string) iter.Seq2[string, []finding.Finding] {
	groups := map[string][]finding.Finding{}
	for _, found := range findings {
		groups[key(found)] = append(groups[key(found)], found)
	}

	return func(yield func(string, []finding.Finding) bool) {
		for _, name := range slices.Sorted(maps.Keys(groups)) {
			if !yield(name, groups[name]) {
				return
			}
		}
	}
}

func titles(findings []finding.Finding) map[finding.Ref]bool {
	all := map[finding.Ref]bool{}
	for _, found := range findings {
		all[found.Object] = true
	}

	return all
}

func objects(count int) string {
	if count == 1 {
		return "1 object"
	}

	return fmt.Sprintf("%d objects", count)
}
