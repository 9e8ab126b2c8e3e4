package appset

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/spell"
)

// noValue is what a Go template prints for a missing key, unless it has the option missingkey=error.
const noValue = "<no value>"

var (
	// action is what Argo CD replaces without goTemplate, if it names a parameter.
	action          = regexp.MustCompile(`(?s)\{\{(.*?)\}\}`)
	unknownFunction = regexp.MustCompile(`function "(\w+)" not defined`)
	bareName        = regexp.MustCompile(`^[A-Za-z_][\w.\[\]-]*$`)
	notInName       = regexp.MustCompile(`[^-a-z0-9.]`)
	missingKey      = regexp.MustCompile(`at <\.(\w+)>: map has no entry for key`)
	errorStart      = regexp.MustCompile(`^template: [^ ]* (executing "" )?`)

	errUnsupported = errors.New("slugify is not available offline")
)

// functions are Sprig's, without those that read the machine, and Argo CD's own.
func functions() template.FuncMap {
	all := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(all, name)
	}

	maps.Copy(all, template.FuncMap{
		"normalize": normalize,
		"slugify":   func(...any) (string, error) { return "", errUnsupported },
		"toYaml": func(value any) (string, error) {
			text, err := yaml.Marshal(value)

			return strings.TrimSuffix(string(text), "\n"), err
		},
		"fromYaml":      fromYAML[map[string]any],
		"fromYamlArray": fromYAML[[]any],
	})

	return all
}

func fromYAML[T any](text string) (T, error) {
	var value T

	err := yaml.Unmarshal([]byte(text), &value)

	return value, err
}

func normalize(name string) string {
	const maxLength = 253

	name = notInName.ReplaceAllString(strings.ToLower(name), "-")

	return strings.Trim(name[:min(len(name), maxLength)], "-.")
}

func (e *expander) parse(text string) (*template.Template, error) {
	if e.parsed[text] != nil {
		return e.parsed[text], nil
	}

	fresh := template.New("").Funcs(functions())

	for _, option := range e.GoTemplateOptions {
		// Go panics on any other option.
		if slices.Contains([]string{"missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error"}, option) {
			fresh.Option(option)
		}
	}

	parsed, err := fresh.Parse(text)
	e.parsed[text] = parsed

	return parsed, err
}

// render fills in one text, in the ApplicationSet's template mode. One that needs an unknown parameter stays as it is.
func (e *expander) render(text string, at fieldpath.Path, set parameters) (string, error) {
	if !strings.Contains(text, "{{") {
		return text, nil
	}

	if !e.GoTemplate {
		return action.ReplaceAllStringFunc(text, func(whole string) string {
			if value, isText := set.values[nameIn(whole)].(string); isText {
				return value
			}

			return whole
		}), nil
	}

	var output strings.Builder

	parsed, err := e.parse(text)
	if err == nil && set.isOpen {
		if strict, _ := parsed.Clone(); strict.Option("missingkey=error").Execute(&output, set.values) != nil {
			return text, nil //nolint:nilerr // the failure only says that the text needs an unknown parameter
		}
	} else if err == nil {
		err = parsed.Execute(&output, set.values)
	}

	if errors.Is(err, errUnsupported) {
		e.leaveOut(at, errUnsupported.Error())

		return "", errUnsupported
	} else if err != nil {
		if key := missingKey.FindStringSubmatch(err.Error()); key != nil {
			err = errors.New(spell.Unknown("parameter", key[1], slices.Sorted(maps.Keys(set.values))))
		}

		return "", templateProblem(at, err)
	}

	return output.String(), nil
}

func templateProblem(at fieldpath.Path, err error) *Problem {
	return &Problem{at, "the template fails: " + errorStart.ReplaceAllString(err.Error(), "")}
}

func nameIn(whole string) string { return strings.TrimSpace(whole[2 : len(whole)-2]) }

func (e *expander) noteUnexpanded(text string, at fieldpath.Path, isLeft func(name string) bool) {
	for _, whole := range action.FindAllString(text, -1) {
		if isLeft(nameIn(whole)) {
			add(&e.Unexpanded, Problem{at, whole})
		}
	}
}

// noteValueless finds the actions that have printed noValue, by rendering the text without each.
func (e *expander) noteValueless(text, output string, at fieldpath.Path, set parameters) {
	if !strings.Contains(output, noValue) {
		return
	}

	for _, whole := range action.FindAllString(text, -1) {
		if !strings.HasPrefix(strings.TrimLeft(nameIn(whole), "- "), ".") {
			continue
		}

		if rest, err := e.render(strings.ReplaceAll(text, whole, ""), at, set); err == nil && strings.Count(rest, noValue) < strings.Count(output, noValue) {
			add(&e.Unexpanded, Problem{at, whole})
		}
	}
}

// checkSyntax finds what no generator can make work, and reports whether the template can be run.
func (e *expander) checkSyntax() bool {
	canRun := true

	_, _ = mapTexts(e.Template, fieldpath.New("template"), func(text string, at fieldpath.Path) (string, error) {
		if !e.GoTemplate {
			e.noteUnexpanded(text, at, func(name string) bool { return strings.HasPrefix(name, ".") })

			return text, nil
		}

		if !strings.Contains(text, "{{") {
			return text, nil
		}

		if _, err := e.parse(text); err != nil {
			known := len(e.Unexpanded)

			if function := unknownFunction.FindStringSubmatch(err.Error()); function != nil {
				e.noteUnexpanded(text, at, func(name string) bool { return bareName.MatchString(name) && strings.HasPrefix(name, function[1]) })
			}

			if canRun = false; len(e.Unexpanded) == known {
				add(&e.Failures, *templateProblem(at, err))
			}
		}

		return text, nil
	})

	return canRun
}

// mapTexts returns a copy of a JSON value with each key and string changed.
func mapTexts(value any, at fieldpath.Path, change func(string, fieldpath.Path) (string, error)) (any, error) {
	var err error

	switch value := value.(type) {
	case string:
		return change(value, at)
	case []any:
		items := make([]any, len(value))
		for i := 0; i < len(value) && err == nil; i++ {
			items[i], err = mapTexts(value[i], at.Index(i), change)
		}

		return items, err
	case map[string]any:
		entries := make(map[string]any, len(value))

		for _, key := range slices.Sorted(maps.Keys(value)) {
			name, err := change(key, at.Key(key))
			if err != nil {
				return nil, err
			}

			if entries[name], err = mapTexts(value[key], at.Key(key), change); err != nil {
				return nil, err
			}
		}

		return entries, nil
	default:
		return value, nil
	}
}
