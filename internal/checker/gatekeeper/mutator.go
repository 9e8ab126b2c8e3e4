package gatekeeper

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// mutator is an Assign, AssignMetadata, AssignImage or ModifySet. It is followed only to learn
// which verdicts it may change, so one pass is enough, and a value that it computes stays unknown.
type mutator struct {
	ApplyTo    []applyTo `json:"applyTo"`
	Match      match     `json:"match"`
	Location   string    `json:"location"`
	Parameters struct {
		Operation string `json:"operation"`
		PathTests []struct {
			SubPath   string `json:"subPath"`
			Condition string `json:"condition"`
		} `json:"pathTests"`
	} `json:"parameters"`

	kind  string
	steps []step
	// value is what it assigns, or a ModifySet's list. It is nil if it is computed.
	value *ast.Term
}

// step is a key of a map or, if item is set, the items of a list whose key has that value.
type step struct {
	key, item string
	// condition is that of the path test which ends here.
	condition string
}

const mustNotExist = "MustNotExist"

// A location reads as spec.containers[name: *].image. Any of its words may be in quotes.
const word = `\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^\s.:\[\]"']+)\s*`

var (
	stepPattern = regexp.MustCompile(`^\.?(?:\[` + word + `:` + word + `\]|` + word + `)\s*`)
	escape      = regexp.MustCompile(`\\(.)|^["']|["']$`)
)

// parseLocation returns nil for text that is no location.
func parseLocation(text string) (steps []step) {
	unquote := func(word string) string { return escape.ReplaceAllString(word, "$1") }

	for text != "" {
		parts := stepPattern.FindStringSubmatch(text)
		if parts == nil {
			return nil
		}

		steps, text = append(steps, step{key: unquote(parts[1] + parts[3]), item: unquote(parts[2])}), text[len(parts[0]):]
	}

	return steps
}

func (p *Pipeline) addMutator(doc document.Document) error {
	m := &mutator{kind: doc.Kind()}
	if err := decodeSpec(doc, m); err != nil {
		return err
	}

	if err := m.Match.compile(); err != nil {
		return checker.ErrorAt(doc, specPath.Key("match"), err)
	}

	if m.steps = parseLocation(m.Location); m.steps == nil {
		return checker.ErrorAt(doc, specPath.Key("location"), fmt.Errorf("the location %q must be a path such as spec.containers[name: *].image", m.Location))
	}

	if m.kind == "AssignMetadata" {
		m.steps[len(m.steps)-1].condition = mustNotExist
	} else if len(m.ApplyTo) == 0 {
		return checker.ErrorAt(doc, specPath, errors.New("the mutator needs applyTo"))
	}

	for _, test := range m.Parameters.PathTests {
		if length := len(parseLocation(test.SubPath)); length > 0 && length <= len(m.steps) {
			m.steps[length-1].condition = test.Condition
		}
	}

	parameters := terms.At(ast.NewTerm(doc.Value), "spec", "parameters")
	if m.value = terms.At(parameters, "assign", "value"); m.kind == "ModifySet" {
		m.value = terms.At(parameters, "values", "fromList")
	}

	p.mutators = append(p.mutators, m)

	return nil
}

// HasMutators reports whether any object may be mutated.
func (p *Pipeline) HasMutators() bool { return p.mutators != nil }

// mutate applies each mutator that may match. It leaves the object of a request alone, which has been mutated already.
func (p *Pipeline) mutate(s *Subject) {
	if s.Document.Stage == document.Admission || p.excludes(s.Review, "mutation-webhook") {
		return
	}

	for _, m := range p.mutators {
		if m.kind != "AssignMetadata" && !applies(m.ApplyTo, s.Document.Type()) || !m.Match.coversSubject(s) {
			continue
		}

		if isSelected, doubt := m.Match.selects(s); isSelected || doubt != nil {
			var unknown []fieldpath.Path

			s.Document.Value = m.walk(s.Object(), nil, &unknown).Value
			s.Document = s.Document.WithUnknown(finding.Unchecked{Reason: finding.Mutated, Message: "has a value that a mutator computes"}, unknown...)
		}
	}
}

// walk returns what the mutator makes of the value at a path, which is nil if there is none. It adds the paths of the values that it computes.
func (m *mutator) walk(value *ast.Term, path fieldpath.Path, unknown *[]fieldpath.Path) *ast.Term {
	if len(path) > 0 {
		if condition := m.steps[len(path)-1].condition; condition != "" && (condition == mustNotExist) != (value == nil) {
			return value
		}
	}

	if len(path) == len(m.steps) {
		return m.assign(value, path, unknown)
	}

	next := m.steps[len(path)]
	if next.item == "" {
		if child := m.walk(terms.At(value, next.key), path.Key(next.key), unknown); child != nil {
			return terms.With(value, fieldpath.New(next.key), child)
		}

		return value
	}

	items, isFound := terms.Items(value), next.item == "*"

	for i, item := range items {
		if next.item == "*" || terms.Literal(terms.At(item, next.key)) == next.item {
			items[i], isFound = m.walk(item, path.Index(i), unknown), true
		}
	}

	if !isFound {
		if added := m.walk(nil, path.Index(len(items)), unknown); terms.At(added, next.key) != nil {
			items = append(items, added)
		} else if added != nil {
			items = append(items, terms.With(added, fieldpath.New(next.key), ast.StringTerm(next.item)))
		}
	}

	if items == nil {
		return value
	}

	return ast.ArrayTerm(items...)
}

func (m *mutator) assign(old *ast.Term, path fieldpath.Path, unknown *[]fieldpath.Path) *ast.Term {
	switch {
	case m.value == nil:
		if *unknown = append(*unknown, path); old == nil {
			return ast.StringTerm("")
		}

		return old
	case m.kind != "ModifySet":
		return m.value
	}

	items := slices.DeleteFunc(terms.Items(old), func(item *ast.Term) bool { return slices.ContainsFunc(terms.Items(m.value), item.Equal) })
	if !strings.EqualFold(m.Parameters.Operation, "prune") {
		items = append(items, terms.Items(m.value)...)
	}

	return ast.ArrayTerm(items...)
}
