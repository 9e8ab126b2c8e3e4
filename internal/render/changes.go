package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetvet/fleetvet/internal/diff"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/printable"
)

// DiffFormats write the report of fleetvet diff.
var DiffFormats = map[string]func(io.Writer, *diff.Report) error{
	"text":     writeText,
	"markdown": writeMarkdown,
	"json": func(w io.Writer, report *diff.Report) error {
		encoded, err := json.MarshalIndent(report, "", "  ")
		if err == nil {
			_, err = w.Write(append(printable.CICommand.ReplaceAllFunc(encoded, escapeBracket), '\n'))
		}

		return err
	},
}

func escapeBracket(command []byte) []byte {
	return append(slices.Clip(command[:len(command)-1]), `\u005b`...)
}

func writeText(w io.Writer, report *diff.Report) error {
	var text strings.Builder
	for _, lines := range blocks(report) {
		text.WriteString(strings.Join(lines, "\n") + "\n\n")
	}

	_, err := fmt.Fprintln(w, text.String()+summary(report))

	return err
}

// GitHub takes 65,536 characters in a comment, and more in a job summary. maxBytes leaves room for the user's own words.
const maxBytes, maxLines, maxWidth = 60_000, 60, 400

// writeMarkdown puts all of the user's text in one code block. No line can close that, since each starts with a mark or a word of ours.
func writeMarkdown(w io.Writer, report *diff.Report) error {
	var text strings.Builder

	left := 0

	for _, lines := range blocks(report) {
		if len(lines) > maxLines {
			lines = append(lines[:maxLines], fmt.Sprintf("... and %d more lines", len(lines)-maxLines))
		}

		for i, line := range lines {
			if len(line) > maxWidth {
				lines[i] = strings.ToValidUTF8(line[:maxWidth], "") + "..."
			}
		}

		if block := strings.Join(lines, "\n") + "\n\n"; text.Len()+len(block) < maxBytes {
			text.WriteString(block)
		} else {
			left++
		}
	}

	page := "**" + summary(report) + "**\n"
	if text.Len() > 0 {
		page += "\n```diff\n" + strings.TrimSuffix(text.String(), "\n") + "```\n"
	}

	if left > 0 {
		page += fmt.Sprintf("\n%d more did not fit. `fleetvet diff -o text` prints everything.\n", left)
	}

	_, err := io.WriteString(w, page)

	return err
}

func summary(report *diff.Report) string {
	counts, deleted := map[diff.Action]int{}, 0

	for _, object := range report.Objects {
		if counts[object.Action]++; object.IsDeleted {
			deleted++
		}
	}

	var parts []string

	for _, action := range []diff.Action{diff.Added, diff.Changed, diff.Moved, diff.Removed} {
		if counts[action] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[action], action))
		}
	}

	text := cmp.Or(strings.Join(parts, ", "), "no object changes")
	if deleted > 0 {
		text += fmt.Sprintf("; %d deleted from a cluster", deleted)
	}

	if len(report.Unbuilt) > 0 {
		text += fmt.Sprintf("; %d not built and not compared (-o json lists all)", len(report.Unbuilt))
	}

	return text
}

// block is some lines, with the objects that they hold for.
type block struct {
	objects []*diff.Object
	lines   []string
}

// blocks returns the paragraphs of a report, the gravest first. What several objects of a kind share is said once.
func blocks(report *diff.Report) (paragraphs [][]string) {
	var unbuilt []string

	for _, one := range report.Unbuilt {
		if where := strings.NewReplacer("both", "either revision", "base", "the base", "change", "the change"); one.IsAffected {
			unbuilt = append(unbuilt, printable.Text(fmt.Sprintf("not built in %s: %s: %s", where.Replace(one.Revision), one.File, one.Message)))
		}
	}

	if unbuilt != nil {
		paragraphs = append(paragraphs, unbuilt)
	}

	all := grouped(report.Objects)
	slices.SortStableFunc(all, func(a, b *block) int { return a.rank() - b.rank() })

	for _, one := range all {
		paragraphs = append(paragraphs, append(one.heading(), one.lines...))
	}

	return paragraphs
}

// grouped finds the objects that have each effect and each field, and makes a block of what has the same objects.
func grouped(objects []diff.Object) (all []*block) {
	var order [][2]string

	holders, byHolders := map[[2]string][]int{}, map[string]*block{}

	for i, object := range objects {
		family := string(object.Action) + object.Kind
		if object.Action == diff.Added {
			family += object.Name
		}

		for _, item := range itemsOf(object) {
			key := [2]string{family, item}
			if holders[key] == nil {
				order = append(order, key)
			}

			holders[key] = append(holders[key], i)
		}
	}

	for _, key := range order {
		id := fmt.Sprint(holders[key])
		if byHolders[id] == nil {
			byHolders[id] = &block{}
			all = append(all, byHolders[id])

			for _, i := range slices.Compact(holders[key]) {
				byHolders[id].objects = append(byHolders[id].objects, &objects[i])
			}
		}

		byHolders[id].lines = slices.AppendSeq(byHolders[id].lines, strings.FieldsFuncSeq(key[1], func(r rune) bool { return r == '\n' }))
	}

	return all
}

// itemsOf returns a text for each effect and each field of an object, and at least one.
func itemsOf(object diff.Object) (items []string) {
	for _, effect := range object.Effects {
		if effect.Rule != "" {
			effect.Message = fmt.Sprintf("%s: %s [%s]", effect.Severity, effect.Message, effect.Rule)
		}

		items = append(items, "! "+printable.Text(effect.Message))
	}

	for _, field := range object.Fields {
		var lines []string

		if field.Before != nil {
			lines = append(lines, fmt.Sprintf("- %s: %s", field.Path, literal(field.Before)))
		}

		if field.After != nil {
			lines = append(lines, fmt.Sprintf("+ %s: %s", field.Path, literal(field.After)))
		}

		if field.Lines != nil {
			lines = append(lines, "~ "+field.Path+":")
		}

		for _, line := range field.Lines {
			if strings.ContainsAny(line[:1], " +-") {
				line = line[:1] + "   | " + line[1:]
			}

			lines = append(lines, line)
		}

		for i, line := range lines {
			lines[i] = printable.Text(line)
		}

		items = append(items, strings.Join(lines, "\n"))
	}

	if items == nil {
		return []string{""}
	}

	return items
}

// literal spells a value without JSON's escapes for HTML.
func literal(value json.RawMessage) string {
	var text string
	if value[0] != '"' || json.Unmarshal(value, &text) != nil {
		return string(value)
	}

	return strconv.Quote(text)
}

// rank puts findings and deletions first, and then the other actions, with the long lists of added fields last.
func (b *block) rank() int {
	if slices.ContainsFunc(b.objects, func(object *diff.Object) bool {
		return slices.ContainsFunc(object.Effects, func(effect diff.Effect) bool { return effect.Rule != "" })
	}) {
		return -1
	}

	return slices.Index([]diff.Action{diff.Removed, diff.Changed, diff.Moved, diff.Added}, b.objects[0].Action)
}

// heading has a line for each name among the objects, with the deployments that have it.
func (b *block) heading() (lines []string) {
	places := map[string][]string{}

	for _, object := range b.objects {
		ref := finding.Ref{Namespace: object.Namespace, Name: object.Name}
		ref.Kind = object.Kind
		title, place := fmt.Sprint(object.Action, " ", ref), object.Deployment

		if object.Destination != "" && object.Destination != "in-cluster" {
			place += " on " + object.Destination
		}

		if object.From != "" {
			place = object.From + " -> " + place
		}

		if places[title] == nil {
			lines = append(lines, title)
		}

		places[title] = append(places[title], place)
	}

	for i, title := range lines {
		lines[i] = printable.Text(title + " (" + strings.Join(places[title], ", ") + ")")
	}

	return lines
}
