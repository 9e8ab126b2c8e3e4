package appset

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
)

// parameters are what a generator gives for one Application.
type parameters struct {
	values  map[string]any
	written []Parameter
	// isOpen says that there are more, from a generator that cannot run.
	isOpen bool
}

type generator struct {
	List          *listGenerator
	Git           *gitGenerator
	Clusters      *clusterGenerator
	Matrix, Merge *nestingGenerator
	Selector      *metav1.LabelSelector
}

type listGenerator struct {
	Elements     []map[string]any
	ElementsYaml string
	Template     map[string]any
}

type nestingGenerator struct {
	MergeKeys  []string
	Generators []map[string]any
	Template   map[string]any
}

// generate returns a generator's sets of parameters, and its changes to the template. Given holds the parameters
// of a matrix around it. An error that is no Problem has been counted as left out.
func (e *expander) generate(raw json.RawMessage, at fieldpath.Path, given parameters) (sets []parameters, override map[string]any, err error) {
	var g generator

	switch decodeErr := json.Unmarshal(raw, &g); {
	case decodeErr != nil:
		e.leaveOut(at, "the generator was not run, since a field has the wrong type")
	case g.List != nil:
		sets, err = e.list(g.List, at.Key("list"))
		override = g.List.Template
	case g.Clusters != nil:
		sets, err = e.clusters(g.Clusters, at.Key("clusters"), given)
		override = g.Clusters.Template
	case g.Merge != nil:
		sets, err = e.merge(g.Merge, at.Key("merge"), given)
		override = g.Merge.Template
	case g.Git != nil:
		sets, err = e.git(g.Git, at.Key("git"), given)
		override = g.Git.Template
	case g.Matrix != nil:
		sets, err = e.matrix(g.Matrix, at.Key("matrix"), given)
		override = g.Matrix.Template
	default:
		var fields map[string]json.RawMessage

		_ = json.Unmarshal(raw, &fields)
		delete(fields, "selector")

		sets = e.unknown(at, "the generator "+strings.Join(slices.Sorted(maps.Keys(fields)), ", ")+" is not run")
	}

	if g.Selector == nil || err != nil {
		return sets, override, err
	}

	selector, err := metav1.LabelSelectorAsSelector(g.Selector)
	if err != nil {
		// Argo CD takes values that no label could have.
		e.leaveOut(at.Key("selector"), "the generator was not run, since its selector is not one of labels")

		return nil, nil, err
	}

	return slices.DeleteFunc(sets, func(set parameters) bool {
		flat := labels.Set{}
		eachScalar(set.values, nil, func(at fieldpath.Path, text string) { flat[dotted(at)] = text })

		return !set.isOpen && !selector.Matches(flat)
	}), override, nil
}

// unknown counts a generator that cannot run, and returns one set that stands for all that it would give.
func (e *expander) unknown(at fieldpath.Path, reason string) []parameters {
	e.leaveOut(at, reason)

	return []parameters{{isOpen: true}}
}

// writtenIn lists the scalars of a map of parameters, which stands at a path of a file or, without one, of the ApplicationSet.
func writtenIn(values map[string]any, file string, at fieldpath.Path) (written []Parameter) {
	eachScalar(values, nil, func(below fieldpath.Path, text string) {
		name, _ := below.KeyAt(len(below) - 1)
		written = append(written, Parameter{Name: name, Text: text, File: file, Path: slices.Concat(at, below)})
	})

	return written
}

func (e *expander) list(g *listGenerator, at fieldpath.Path) ([]parameters, error) {
	var sets []parameters

	for i, element := range g.Elements {
		here := at.Key("elements").Index(i)
		set := parameters{values: element, written: writtenIn(element, "", here)}

		if !e.GoTemplate {
			var err error
			if set.values, err = flatten(element, here); err != nil {
				return nil, err
			}
		}

		sets = append(sets, set)
	}

	if strings.Contains(g.ElementsYaml, "{{") {
		return append(sets, e.unknown(at, "its elementsYaml depends on a generator that is not run")...), nil
	}

	var more []map[string]any
	if err := yaml.Unmarshal([]byte(g.ElementsYaml), &more); err != nil {
		return nil, &Problem{at.Key("elementsYaml"), "elementsYaml is not a list of maps"}
	}

	for _, element := range more {
		sets = append(sets, parameters{values: element})
	}

	return sets, nil
}

// flatten returns an element as it is used without goTemplate, where Argo CD takes only strings, and a map named values.
func flatten(element map[string]any, at fieldpath.Path) (map[string]any, error) {
	flat := map[string]any{}

	for _, key := range slices.Sorted(maps.Keys(element)) {
		entries, prefix, parent := map[string]any{key: element[key]}, "", at
		if inner, isMap := element[key].(map[string]any); isMap && key == "values" {
			entries, prefix, parent = inner, "values.", at.Key(key)
		}

		for _, name := range slices.Sorted(maps.Keys(entries)) {
			if _, isText := entries[name].(string); !isText {
				return nil, &Problem{parent.Key(name), name + " is not a string, which an element must be without goTemplate"}
			}

			flat[prefix+name] = entries[name]
		}
	}

	return flat, nil
}

// matrix runs the second generator once for each set of the first, whose parameters it may use.
func (e *expander) matrix(g *nestingGenerator, at fieldpath.Path, given parameters) ([]parameters, error) {
	if at = at.Key("generators"); len(g.Generators) != 2 {
		return nil, &Problem{at, fmt.Sprintf("a matrix takes two generators, and this one has %d", len(g.Generators))}
	}

	first, _ := json.Marshal(g.Generators[0])

	outer, _, err := e.generate(first, at.Index(0), given)
	if err != nil {
		return nil, err
	}

	var sets []parameters

	for _, a := range outer {
		filled, err := mapTexts(g.Generators[1], at.Index(1), func(text string, here fieldpath.Path) (string, error) {
			// A generator's values may also use its own parameters, so it fills them in itself.
			if strings.Contains(here.String(), ".git.values") || strings.Contains(here.String(), ".clusters.values") {
				return text, nil
			}

			return e.render(text, here, a)
		})
		if err != nil {
			return nil, err
		}

		second, _ := json.Marshal(filled)

		inner, _, err := e.generate(second, at.Index(1), a)
		if err != nil {
			return nil, err
		}

		for _, b := range inner {
			if len(sets) == MaxApplications {
				e.isCut = true

				return sets, nil
			}

			for _, name := range slices.Sorted(maps.Keys(b.values)) {
				if own, isSet := a.values[name]; isSet && !e.GoTemplate && fmt.Sprint(own) != fmt.Sprint(b.values[name]) {
					return nil, &Problem{at.Index(1), "both generators of the matrix give " + name + ", with different values"}
				}
			}

			sets = append(sets, a.over(b))
		}
	}

	return sets, nil
}

// over returns both sets as one, in which these win.
func (p parameters) over(other parameters) parameters {
	return parameters{merged(other.values, p.values), slices.Concat(p.written, other.written), p.isOpen || other.isOpen}
}

// merge lets each later generator change the sets of the first that have the same merge keys.
func (e *expander) merge(g *nestingGenerator, at fieldpath.Path, given parameters) (sets []parameters, _ error) {
	if len(g.Generators) < 2 || len(g.MergeKeys) == 0 {
		return nil, &Problem{at, "a merge needs mergeKeys, and at least two generators"}
	}

	keyOf := func(set parameters) string {
		values := map[string]any{}
		for _, key := range g.MergeKeys {
			values[key] = set.values[key]
		}

		text, _ := json.Marshal(values)

		return string(text)
	}

	for i, inner := range g.Generators {
		raw, _ := json.Marshal(inner)

		next, _, err := e.generate(raw, at.Key("generators").Index(i), given)
		if err != nil {
			return nil, err
		}

		byKey, isOpen := map[string]parameters{}, false

		for _, set := range next {
			if _, isTaken := byKey[keyOf(set)]; isTaken && !set.isOpen {
				return nil, &Problem{at.Key("generators").Index(i), "two of its sets of parameters have the merge keys " + keyOf(set)}
			}

			byKey[keyOf(set)], isOpen = set, isOpen || set.isOpen
		}

		for j, set := range sets {
			sets[j] = byKey[keyOf(set)].over(set).over(parameters{isOpen: isOpen})
		}

		if i == 0 {
			sets = next
		}
	}

	return sets, nil
}

// eachScalar visits the scalars below a JSON value, in a fixed order.
func eachScalar(value any, at fieldpath.Path, visit func(fieldpath.Path, string)) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			eachScalar(value[key], at.Key(key), visit)
		}
	case []any:
		for i, item := range value {
			eachScalar(item, at.Index(i), visit)
		}
	default:
		visit(at, fmt.Sprint(value))
	}
}

func dotted(at fieldpath.Path) string {
	steps := make([]string, len(at))
	for i, step := range at {
		steps[i] = strings.Trim(step.String(), `"`)
	}

	return strings.Join(steps, ".")
}
