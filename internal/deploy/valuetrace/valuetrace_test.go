package valuetrace

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"text/template"

	"sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/internal/deploy/sandbox"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// toy is a tool of one file of values and one plain Go template.
type toy struct {
	Values, Template string
	Question         Question
}

var toyJob = sandbox.Job[toy, Result]{Name: "toy", Work: func(work toy, watch *sandbox.Watch) (result Result) {
	source, repeatable := &Source{File: "values.yaml", Data: []byte(work.Values)}, NewRepeatable(watch)
	engine := Engine{
		Watch: watch, Sources: []*Source{source}, Texts: [][]byte{[]byte(work.Template)},
		Rewrite:  func(change func(file, text string) string) { work.Template = change("a.yaml", work.Template) },
		MayQuote: func(_ *Source, path fieldpath.Path, computed map[string]bool) bool { return !computed[path.LastKey()] },
		Print: func() ([]Output, error) {
			var text strings.Builder

			err := template.Must(template.New("a").Funcs(repeatable.Functions()).Parse(work.Template)).Execute(&text, source.Values)

			return []Output{{File: "a.yaml", Text: text.String()}}, err
		},
	}

	loadErr := yaml.Unmarshal(source.Data, &source.Values)

	outputs, err := engine.Render()
	if err := errors.Join(loadErr, err); err != nil {
		return Result{Failure: Blame(err, nil, "a.yaml")}
	}

	result.Outputs, result.Sources = outputs, engine.Sources
	engine.Trace(&result)
	result.Answer = engine.Answer(work.Question)

	return result
}}

func init() { toyJob.Serve() }

func (work toy) run(t *testing.T) Result {
	t.Helper()

	result, err := toyJob.Run(t.Context(), work, sandbox.Terms{Limit: DefaultTimeLimit})
	if err != nil || result.Failure != nil {
		t.Fatal(err, result.Failure)
	}

	return result
}

func TestTraceFindsWhereAValueChangesAndWhetherQuotesMendIt(t *testing.T) {
	for text, want := range map[string]string{
		`a: "{{ .v }}"`:                                "v a quoted 2e+06 true",
		`a: "{{ .w }}"`:                                "w a quoted 2e+06 true",
		`a: {{ .v }}`:                                  "v a bare 2e+06 false",
		`a: {{ randAlpha 9 }}-{{ .v }}`:                "v a text 2e+06 true",
		`a: "{{ if gt .v 0.0 }}{{ .v }}{{ end }}"`:     "v a quoted 2e+06 false",
		`a: "{{ printf "%.0f" .v }} is always 2e+06."`: "",
	} {
		var got []string

		for _, altered := range (toy{Values: "v: 2000000\nw: 2000000", Template: text}).run(t).Sources[0].Alterations {
			for _, at := range altered.Landings {
				got = append(got, fmt.Sprint(altered.Path, " ", at.Path, " ", at.Place, " ", at.Printed, " ", altered.Quotable))
			}
		}

		if strings.Join(got, ", ") != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestAnAnswerGivesTheLineAndTheValueBehindAField(t *testing.T) {
	result := toy{
		Values:   "v: 5\nw: 5",
		Template: "a: 1\n---\n{{- if .v }}\nb: {{ .v }}\n{{- end }}\nc: {{ .w }}\n",
		Question: Question{Marks: true, Probes: []Probe{{Path: fieldpath.New("w")}, {Path: fieldpath.New("w", "absent")}}},
	}.run(t)
	second := result.Outputs[1]

	if marks := MarksAt(result.Answer.Marks[second.ID()], finding.Position{Line: 2, Column: 4}); len(marks) != 1 || marks[0].From.Line != 6 || marks[0].Action != "{{.w}}" {
		t.Errorf("got the marks %+v", marks)
	}

	if effects := result.Answer.Effects; len(effects[0].Changed) != 1 || effects[0].Changed[FieldID(second, 0, fieldpath.New("c"))] != "6" || effects[1].Changed != nil {
		t.Errorf("got the effects %+v", effects)
	}
}

func TestSplitTakesASeparatorThatIsJoinedToTheNextLine(t *testing.T) {
	var got []string
	for _, output := range Split("a", "\n---\na: 1\n---b: |\n  ---\n---\n\n") {
		got = append(got, output.Text)
	}

	if want := []string{"a: 1\n", "b: |\n  ---\n"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBlameSaysWhetherValuesCouldMendAFailure(t *testing.T) {
	for text, want := range map[string]Failure{
		`parse error at (c/a.yaml:3): function "nope" not defined`: {File: "a.yaml", Line: 3, IsCertain: true},
		`execution error at (c/a.yaml:2:5): set a host`:            {File: "a.yaml", Line: 2, AsksForValues: true},
		`c/a.yaml:4:1: error calling tpl: c/a.yaml:9: nil pointer`: {File: "a.yaml", Line: 4},
		`it names no template`:                                     {File: "Chart.yaml"},
	} {
		got := Blame(errors.New(text), map[string]string{"c/a.yaml": "a.yaml"}, "Chart.yaml")
		if got.File != want.File || got.Line != want.Line || got.IsCertain != want.IsCertain || got.AsksForValues != want.AsksForValues {
			t.Errorf("%s: got %+v", text, got)
		}
	}
}
