package appset

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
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
}

type generator struct {
	List     *listGenerator
	Git      *gitGenerator
	Matrix   *matrixGenerator
	Selector *metav1.LabelSelector
}

type listGenerator struct {
	Elements     []map[string]any
	ElementsYaml string
	Template     map[string]any
}

type gitGenerator struct {
	RepoURL     string
	Directories []struct {
		Path    string
		Exclude bool
	}
	PathParamPrefix string
	Values          map[string]string
	Template        map[string]any
}

type matrixGenerator struct {
	Generators []map[string]any
	Template   map[string]any
}

// generate returns a generator's sets of parameters, and its changes to the template. Given holds the parameters
// of a matrix around it. An error that is no Problem has been counted as left out.
func (e *expander) generate(raw json.RawMessage, at fieldpath.Path, given map[string]any) (sets []parameters, override map[string]any, err error) {
	var g generator

	switch decodeErr := json.Unmarshal(raw, &g); {
	case decodeErr != nil:
		e.leaveOut(at, "the generator was not run, since a field has the wrong type")
	case g.List != nil:
		sets, err = e.list(g.List, at.Key("list"))
		override = g.List.Template
	case g.Git != nil && len(g.Git.Directories) > 0:
		sets, err = e.git(g.Git, at.Key("git"), given)
		override = g.Git.Template
	case g.Matrix != nil:
		sets, err = e.matrix(g.Matrix, at.Key("matrix"), given)
		override = g.Matrix.Template
	default:
		var fields map[string]json.RawMessage

		_ = json.Unmarshal(raw, &fields)
		delete(fields, "selector")

		name := strings.Replace(strings.Join(slices.Sorted(maps.Keys(fields)), ", "), "git", "git files", 1)
		e.leaveOut(at, "the generator of "+name+" is not run")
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

		return !selector.Matches(flat)
	}), override, nil
}

func (e *expander) list(g *listGenerator, at fieldpath.Path) ([]parameters, error) {
	var sets []parameters

	for i, element := range g.Elements {
		set, here := parameters{values: element}, at.Key("elements").Index(i)

		eachScalar(element, nil, func(below fieldpath.Path, text string) {
			name, _ := below.KeyAt(len(below) - 1)
			set.written = append(set.written, Parameter{Name: name, Text: text, Path: slices.Concat(here, below)})
		})

		if !e.GoTemplate {
			var err error
			if set.values, err = flatten(element, here); err != nil {
				return nil, err
			}
		}

		sets = append(sets, set)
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

func (e *expander) git(g *gitGenerator, at fieldpath.Path, given map[string]any) ([]parameters, error) {
	dirs, isAtHand := e.directories[g.RepoURL]
	if !isAtHand {
		e.leaveOut(at, "the directories of its git generator are not known to be in this repository")
	}

	var sets []parameters

	for _, dir := range dirs {
		var isIncluded, isExcluded bool

		for _, entry := range g.Directories {
			matches, _ := path.Match(entry.Path, dir)
			isIncluded, isExcluded = isIncluded || matches && !entry.Exclude, isExcluded || matches && entry.Exclude
		}

		if !isIncluded || isExcluded {
			continue
		}

		set, added := parameters{values: e.ofDirectory(dir, g.PathParamPrefix)}, map[string]any{}

		for _, name := range slices.Sorted(maps.Keys(g.Values)) {
			here := at.Key("values").Key(name)

			text, err := e.render(g.Values[name], here, merged(given, set.values))
			if err != nil {
				return nil, err
			}

			if set.written = append(set.written, Parameter{Name: name, Text: text, Path: here}); e.GoTemplate {
				added = merged(added, map[string]any{"values": map[string]any{name: text}})
			} else {
				added["values."+name] = text
			}
		}

		set.values = merged(set.values, added)
		sets = append(sets, set)
	}

	return sets, nil
}

func (e *expander) ofDirectory(dir, prefix string) map[string]any {
	base, segments := path.Base(dir), strings.Split(dir, "/")

	if e.GoTemplate {
		values := map[string]any{"path": map[string]any{"path": dir, "basename": base, "basenameNormalized": normalize(base), "segments": segments}}
		if prefix != "" {
			return map[string]any{prefix: values}
		}

		return values
	}

	name := strings.TrimPrefix(prefix+".path", ".")
	values := map[string]any{name: dir, name + ".basename": base, name + ".basenameNormalized": normalize(base)}

	for i, segment := range segments {
		values[fmt.Sprintf("%s[%d]", name, i)] = segment
	}

	return values
}

// matrix runs the second generator once for each set of the first, whose parameters it may use.
func (e *expander) matrix(g *matrixGenerator, at fieldpath.Path, given map[string]any) ([]parameters, error) {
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
			if strings.Contains(here.String(), ".git.values") {
				return text, nil
			}

			return e.render(text, here, a.values)
		})
		if err != nil {
			return nil, err
		}

		second, _ := json.Marshal(filled)

		inner, _, err := e.generate(second, at.Index(1), a.values)
		if err != nil {
			return nil, err
		}

		for _, b := range inner {
			if len(sets) == MaxApplications {
				e.isCut = true

				return sets, nil
			}

			sets = append(sets, parameters{merged(b.values, a.values), slices.Concat(a.written, b.written)})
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
