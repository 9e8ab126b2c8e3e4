package templated_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/fleetvet/fleetvet/internal/deploy/templated"
	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
)

var (
	output        = valuetrace.Output{File: "a.yaml", Text: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  site: north\n  tier: gold\n"}
	site, literal = fieldpath.New("data", "site"), fieldpath.New("data", "tier")
)

// renderingOf stands for a template whose line 15 prints the second of two equal values, and whose line 16 has no action.
func renderingOf(t *testing.T, asked *int) *templated.Rendering {
	t.Helper()

	from := func(line int) finding.Location {
		return finding.Location{File: "a.yaml", Position: finding.Position{Line: line, Column: 3}}
	}

	return &templated.Rendering{
		Result: &valuetrace.Result{Sources: []*valuetrace.Source{{File: "values.yaml", Data: []byte("decoy: north\nregion: north\n")}}},
		Tree:   files.Tree{Dir: t.TempDir()}, Limit: time.Second, Complete: func(doc document.Document) document.Document { return doc },
		Ask: func(question valuetrace.Question) (answer valuetrace.Answer, _ error) {
			*asked++
			answer.Marks = map[string][]valuetrace.Mark{output.ID(): {
				{Line: 5, Column: 9, From: from(15), Action: `{{include "site" .}}`}, {Line: 6, Column: 3, From: from(16)},
			}}

			for _, probe := range question.Probes {
				changed := map[string]string{}
				if probe.Path.String() == "region" {
					changed[valuetrace.FieldID(output, 0, site)] = `"oorth"`
				}

				answer.Effects = append(answer.Effects, valuetrace.Effect{Changed: changed})
			}

			return answer, nil
		},
	}
}

func places(doc document.Document, path fieldpath.Path) string {
	var all []string
	for _, at := range doc.Origin.Locate(doc, path, document.ValuePart) {
		all = append(all, fmt.Sprintf("%s:%d", at.File, at.Line))
	}

	return strings.Join(all, " ")
}

func TestAFieldIsBlamedOnTheValueThatChangesItAndIsTracedOnce(t *testing.T) {
	var asked int

	doc := renderingOf(t, &asked).Documents(output)[0]
	if asked > 0 {
		t.Error("it rendered again before there was a finding")
	}

	if got, want := places(doc, site), "values.yaml:2 a.yaml:15"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	asked = 0

	places(doc, site)

	if got := places(doc, literal); got != "a.yaml:16" || asked > 0 {
		t.Errorf("got %s after %d more renders, want a.yaml:16 after none", got, asked)
	}
}

func TestAFieldIsBlamedOnItsTemplateIfTracingFails(t *testing.T) {
	rendering := renderingOf(t, nil)
	rendering.Ask = func(valuetrace.Question) (valuetrace.Answer, error) {
		return valuetrace.Answer{}, errors.New("stopped")
	}

	if got := places(rendering.Documents(output)[0], site); got != "a.yaml:0" {
		t.Errorf("got %s", got)
	}
}

func TestUnknownValuesExcuseAValueButNotTheTemplatesOwnText(t *testing.T) {
	rendering := renderingOf(t, new(int))
	rendering.Unknown, rendering.IsUnknown = new(finding.UnknownValues.Of("release.yaml")), func(int, fieldpath.Path) bool { return true }

	locator := rendering.Documents(output)[0].Locator()
	if locator.Locate(finding.Finding{Path: site}, document.ValuePart).Gap == nil {
		t.Error("a value that may be replaced has no gap")
	}

	if locator.Locate(finding.Finding{Path: literal}, document.ValuePart).Gap != nil {
		t.Error("the template's own text has a gap")
	}
}

func TestAFailureShowsNoValueThatMayBeSecret(t *testing.T) {
	rendering := renderingOf(t, nil)
	rendering.Sources[0].Data, rendering.MentionsSecret = []byte("password: correct-horse\n"), true
	rendering.Failure = &valuetrace.Failure{File: "a.yaml", Line: 1, Reason: "cannot decode correct-horse"}

	rendering.Explain()

	if reason := rendering.Failure.Reason; strings.Contains(reason, "horse") || !strings.HasPrefix(reason, "cannot decode") {
		t.Errorf("got %q", reason)
	}
}
