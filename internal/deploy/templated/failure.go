package templated

import (
	"fmt"
	"slices"

	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/secret"
)

const maxReason = 400

// Explain completes the Failure of a render, if there is one. It also finds the values that may be meant for a Secret:
// with no output to tell which they are, that is all of them if the templates mention one.
func (r *Rendering) Explain() {
	failure := r.Failure
	if failure == nil {
		return
	}

	if failure.Output != "" {
		failure.Line = r.lineBehind(failure.Output, failure.OutputLine)
	}

	secrets := map[string][]string{}

	for _, values := range r.Sources {
		// Whoever can fetch a chart can read its defaults.
		if r.MentionsSecret && !files.IsFetched(values.File) {
			texts := secret.Lines(string(values.Data))
			secrets[values.File], secrets[failure.File] = append(secrets[values.File], texts...), append(secrets[failure.File], texts...)
		}
	}

	// A file of values that does not parse is not among the sources.
	text, _ := files.ReadRegular(r.Tree, failure.File)
	if secret.IsMentioned(text) && !files.IsFetched(failure.File) || r.Sources == nil && failure.Line > 0 {
		secrets[failure.File] = append(secrets[failure.File], secret.Lines(string(text))...)
	}

	failure.Reason = fmt.Sprintf("%.*s", maxReason, secret.Scrub(failure.Reason, secrets[failure.File]))
	r.secrets = secrets
}

// lineBehind returns the line of the template that printed a line of an output, or 0.
// Of several parts on that line, an action is the likelier to have broken it.
func (r *Rendering) lineBehind(output string, line int) int {
	marks := valuetrace.MarksAt(r.marks()[output], finding.Position{Line: line, Column: 1})
	if len(marks) == 0 {
		return 0
	}

	if at := slices.IndexFunc(marks, func(mark valuetrace.Mark) bool { return mark.Action != "" }); at >= 0 {
		return marks[at].From.Line
	}

	return marks[len(marks)-1].From.Line
}

// secretsAmong returns the paths of the altered values that land in a Secret.
func (r *Rendering) secretsAmong(alterations []document.Alteration) (paths []fieldpath.Path) {
	for _, altered := range alterations {
		if slices.ContainsFunc(altered.Landings, func(at document.Landing) bool {
			return (at.Path.HasPrefix(fieldpath.New("data")) || at.Path.HasPrefix(fieldpath.New("stringData"))) &&
				slices.ContainsFunc(r.Outputs, func(output valuetrace.Output) bool {
					return output.File == at.Template && secret.IsMentioned([]byte(output.Text))
				})
		}) {
			paths = append(paths, altered.Path)
		}
	}

	return paths
}
