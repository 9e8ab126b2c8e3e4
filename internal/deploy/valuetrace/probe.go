package valuetrace

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/deploy/sandbox"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
)

// Question asks where a render's output came from. It is asked only once there is a finding to place.
type Question struct {
	// Marks asks which line of a template printed what.
	Marks  bool
	Probes []Probe
	// Upgrade asks for the outputs of the chart's next version.
	Upgrade bool
}

// Probe asks what changes in the output when one value does.
type Probe struct {
	// Source is an index into the result's sources.
	Source int
	Path   fieldpath.Path
	// Text, if set, replaces the value. Otherwise it is changed slightly, and keeps its type.
	Text string
}

// Answer is the answer to a Question.
type Answer struct {
	// Marks are keyed by the output's ID.
	Marks   map[string][]Mark
	Effects []Effect
	// Upgraded holds the text of each output in the next version, by its ID.
	Upgraded map[string]string
	Spent    time.Duration
}

// Effect is what a probe changed. It is empty if the templates refused the probe's value.
type Effect struct {
	// Changed holds the new value of each scalar that changed, in Rego's notation, by its FieldID.
	Changed map[string]string
	// Reshaped says that fields or objects came or went.
	Reshaped bool
}

// FieldID names a field of one of an output's documents.
func FieldID(output Output, index int, path fieldpath.Path) string {
	return fmt.Sprint(output.ID(), " ", index, " ", path.Term())
}

// Engine is a loaded chart or package, inside the sandbox.
type Engine struct {
	Watch   *sandbox.Watch
	Sources []*Source
	// Texts are all that can be printed or run as a template.
	Texts [][]byte
	// Print gives all that each template prints, from the sources' Values as they are now.
	Print func() ([]Output, error)
	// Rewrite replaces the text of each template.
	Rewrite func(func(file, text string) string)
	// MayQuote reports whether the value at a path may become text, given the keys that templates compute with.
	MayQuote func(source *Source, path fieldpath.Path, computed map[string]bool) bool
	// Accepts, if set, reports whether the Values as they are now would be let through to the templates.
	Accepts func() bool
	// Upgrade, if set, makes Print give the next version from now on.
	Upgrade func()
}

// Render gives each document that the templates print, and the whole limit on time both to that and to what follows.
func (e Engine) Render() ([]Output, error) {
	e.Watch.Lap()
	defer e.Watch.Lap()

	printed, err := e.Print()

	return split(printed), err
}

// Answer renders once for each probe, and once for the marks.
func (e Engine) Answer(question Question) (answer Answer) {
	defer func() { answer.Spent = e.Watch.Spent() }()

	// This render also fixes what the random functions give from now on.
	base, err := e.Render()
	if err != nil {
		return answer
	}

	for _, probe := range question.Probes {
		var effect Effect

		if undo := probe.apply(e.Sources[probe.Source].Values); undo != nil {
			if probed, err := e.Render(); err == nil && (probe.Text == "" || e.Accepts == nil || e.Accepts()) {
				effect = effectOn(base, probed)
			}

			undo()
		}

		answer.Effects = append(answer.Effects, effect)
	}

	if question.Upgrade {
		e.Upgrade()

		// A version that does not render tells nothing.
		upgraded, _ := e.Render()
		answer.Upgraded = map[string]string{}

		for _, output := range upgraded {
			answer.Upgraded[output.ID()] = output.Text
		}
	}

	if question.Marks {
		tags := &tagger{}
		e.Rewrite(tags.tag)
		e.Watch.Lap()

		if printed, err := e.Print(); err == nil {
			e.Watch.Lap()

			answer.Marks = tags.read(printed)
		}
	}

	return answer
}

// apply returns nil if the values have nothing at the probe's path.
func (p Probe) apply(values map[string]any) (undo func()) {
	value, set := Reach(values, p.Path)
	if set == nil {
		return nil
	}

	if set(nudged(value)); p.Text != "" {
		set(p.Text)
	}

	return func() { set(value) }
}

// Reach returns the value at a path and a way to replace it, or nil for both.
func Reach(value any, path fieldpath.Path) (any, func(any)) {
	var set func(any)

	for i := range path {
		key, isKey := path.KeyAt(i)
		index, isIndex := path.IndexAt(i)

		if table, ok := value.(map[string]any); ok && isKey {
			value, set = table[key], func(item any) { table[key] = item }
		} else if list, ok := value.([]any); ok && isIndex && index < len(list) {
			value, set = list[index], func(item any) { list[index] = item }
		} else {
			return nil, nil
		}
	}

	return value, set
}

// nudged changes the start of a text, since templates often cut off its end.
func nudged(value any) any {
	switch value := value.(type) {
	case bool:
		return !value
	case float64:
		return value + max(1, value/1024)
	case int64:
		return value + 1
	case string:
		i := strings.IndexFunc(value, func(char rune) bool {
			return char <= unicode.MaxASCII && (unicode.IsLetter(char) || unicode.IsDigit(char))
		})

		switch {
		case i < 0 || strings.Contains(value[:i], "{{"):
			return "x" + value
		case strings.ContainsAny(value[i:i+1], "9zZ"):
			return value[:i] + string(value[i]-1) + value[i+1:]
		default:
			return value[:i] + string(value[i]+1) + value[i+1:]
		}
	default:
		return "x"
	}
}

func effectOn(base, probed []Output) Effect {
	effect, texts := Effect{Changed: map[string]string{}, Reshaped: len(base) != len(probed)}, map[string]string{}
	for _, output := range probed {
		texts[output.ID()] = output.Text
	}

	for _, output := range base {
		if texts[output.ID()] == output.Text {
			continue
		}

		olds, others := document.Read(output.File, []byte(output.Text)), document.Read(output.File, []byte(texts[output.ID()]))
		effect.Reshaped = effect.Reshaped || len(olds) != len(others)

		for i := range min(len(olds), len(others)) {
			for _, changed := range fieldpath.Diff(olds[i].Value, others[i].Value) {
				if changed.Before != nil && changed.After != nil && ast.IsScalar(changed.Before.Value) && ast.IsScalar(changed.After.Value) {
					effect.Changed[FieldID(output, i, changed.Path)] = changed.After.String()
				} else {
					effect.Reshaped = true
				}
			}
		}
	}

	return effect
}
