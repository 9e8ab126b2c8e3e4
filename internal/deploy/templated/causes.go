package templated

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
)

// maxProbes is how many values are worth a render each, for one finding.
const maxProbes = 6

// value is a scalar, a map or a list in one of a rendering's sources.
type value struct {
	ast.Value

	source int
	doc    document.Document
	path   fieldpath.Path
	// name is what a template calls it, and text how one prints it.
	name, text string
}

// field is a place in an output that a finding points at.
type field struct {
	ast.Value

	output valuetrace.Output
	index  int
	path   fieldpath.Path
	// actions is the text of the template's actions that printed its line.
	actions string
}

// allValues lists the values of the sources, with those first that would win.
func (r *Rendering) allValues() []value {
	if r.values != nil {
		return r.values
	}

	for i := range slices.Backward(r.Sources) {
		for _, doc := range slices.Backward(r.SourceDocuments(i, document.Other)) {
			for _, path := range fieldpath.Where(doc.Value, func(_, _ *ast.Term) bool { return true }) {
				one := value{source: i, doc: doc, path: path}
				one.Value, _ = doc.Value.Find(ast.Ref(path))
				one.text, one.name = printed(one.Value), path.LastKey()

				if r.Name != nil {
					if one.name = r.Name(doc, path); one.name == "" {
						continue
					}
				}

				r.values = append(r.values, one)
			}
		}
	}

	return r.values
}

// causes returns the values that made a field. Likeness only picks the
// candidates: one counts if the field changes when it does.
func (r *Rendering) causes(at field) []value {
	inside, found := firstScalar(at.Value)
	if !found {
		return nil
	}

	candidates := r.candidates(at)

	probes := make([]valuetrace.Probe, len(candidates))
	for i, candidate := range candidates {
		probes[i] = valuetrace.Probe{Source: candidate.source, Path: slices.Concat(candidate.path, inside)}
	}

	id := valuetrace.FieldID(at.output, at.index, slices.Concat(at.path, inside))

	// The likeliest is most often the whole answer.
	if len(probes) > 0 && candidates[0].text == printed(at.Value) && r.effects(probes[:1])[0].Changed[id] != "" {
		return candidates[:1]
	}

	var causes []value

	for i, effect := range r.effects(probes) {
		if effect.Changed[id] != "" {
			causes = append(causes, candidates[i])
		}
	}

	// Of the parts of a text, one that a later layer sets is the likelier mistake.
	slices.SortStableFunc(causes, func(a, b value) int { return cmp.Compare(b.source, a.source) })

	return causes
}

var word = regexp.MustCompile(`\w+`)

// candidates returns the values that look like the field or that its template names, the likeliest first.
func (r *Rendering) candidates(at field) []value {
	type candidate struct {
		value
		score int
	}

	var all []candidate

	text, named := printed(at.Value), word.FindAllString(at.actions, -1)

	for _, one := range r.allValues() {
		isNamed, score := slices.Contains(named, one.name), 0

		switch {
		case !ast.IsScalar(at.Value) || !ast.IsScalar(one.Value):
			if one.Compare(at.Value) != 0 {
				continue
			}
		case one.text == text && text != "":
			score = 3
		case isNamed:
		case len(one.text) > 1 && (strings.Contains(text, one.text) || len(text) > len(one.text)/2 && strings.HasPrefix(one.text, text)):
			score = min(len(one.text)/4, 2)
		case one.text != text || one.name != at.path.LastKey():
			continue
		}

		if isNamed {
			score += 2
		}

		for i := range one.path {
			if key, _ := one.path.KeyAt(i); slices.Contains(named, key) {
				score++
			}
		}

		for i := 1; i <= min(len(one.path), len(at.path)) && one.path[len(one.path)-i].Equal(at.path[len(at.path)-i]); i++ {
			score++
		}

		all = append(all, candidate{one, score})
	}

	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })

	values := make([]value, min(len(all), maxProbes))
	for i := range values {
		values[i] = all[i].value
	}

	return values
}

// firstScalar returns the path to a scalar at or below a value.
func firstScalar(root ast.Value) (fieldpath.Path, bool) {
	paths := fieldpath.Where(root, func(_, term *ast.Term) bool { return ast.IsScalar(term.Value) })
	if len(paths) == 0 {
		return nil, ast.IsScalar(root)
	}

	return paths[0], true
}

// printed is "" for a null, a map and a list.
func printed(value ast.Value) string {
	switch value := value.(type) {
	case ast.String:
		return string(value)
	case ast.Number, ast.Boolean:
		return value.String()
	default:
		return ""
	}
}
