package rules_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/bench/fleets"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/rules"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// eachPlace visits every value below the root. A visitor may change it, if it changes it back.
func eachPlace(term *ast.Term, path fieldpath.Path, visit func(fieldpath.Path, *ast.Term)) {
	below := func(step, child *ast.Term) {
		deeper := append(slices.Clone(path), step)
		visit(deeper, child)
		eachPlace(child, deeper, visit)
	}

	switch value := term.Value.(type) {
	case ast.Object:
		value.Foreach(below)
	case *ast.Array:
		for i := range value.Len() {
			below(ast.InternedTerm(i), value.Elem(i))
		}
	}
}

// replaced returns the document with another value at one place.
func replaced(t *testing.T, doc document.Document, place *ast.Term, with string) document.Document {
	t.Helper()

	original := place.Value
	place.Value = ast.MustParseTerm(with).Value

	decoded, err := ast.JSON(doc.Value)
	if place.Value = original; err != nil {
		t.Fatal(err)
	}

	data, err := json.Marshal(decoded)
	if err != nil {
		t.Fatal(err)
	}

	changed := document.Read(doc.File, data)[0]
	if changed.Class == document.Other {
		changed.Class = doc.Class
	}

	return changed
}

func TestNoValueAnywhereBreaksARule(t *testing.T) {
	builtIn := must(rules.New(must(config.Parse(config.FileName, []byte(everyHouseRule)))))
	indexes, tried := regexp.MustCompile(`\[[0-9]+\]`), map[string]bool{}

	for _, doc := range samples(t) {
		doc.Value = ast.NewTerm(doc.Value).Copy().Value

		eachPlace(ast.NewTerm(doc.Value), nil, func(path fieldpath.Path, place *ast.Term) {
			key := doc.Kind() + indexes.ReplaceAllString(path.String(), "")
			if tried[key] || doc.Notes.Large {
				return
			}

			tried[key] = true

			for _, value := range []string{`null`, `-1.5`, `1e30`, `""`, `"x y"`, `true`, `[null]`, `{"a": []}`} {
				if _, err := builtIn.Check(t.Context(), checker.Request{Document: replaced(t, doc, place, value)}); err != nil {
					t.Errorf("%s with %s at %s: %v", doc.File, value, path, err)
				}
			}
		})
	}
}

func TestAWrongTypeAnywhereInAFleetIsOneError(t *testing.T) {
	builtIn := must(rules.New(&config.Config{}))

	doc := document.Read("fleet.yaml", fleets.YAML(0))[0]
	doc.Value = ast.NewTerm(doc.Value).Copy().Value

	eachPlace(ast.NewTerm(doc.Value), nil, func(path fieldpath.Path, place *ast.Term) {
		for _, value := range []string{`true`, `[[]]`, `{"a": []}`} {
			if ast.ValueName(ast.MustParseTerm(value).Value) == ast.ValueName(place.Value) {
				continue
			}

			verdict, err := builtIn.Check(t.Context(), checker.Request{Document: replaced(t, doc, place, value)})
			if err != nil {
				t.Fatal(err)
			}

			if found := verdict.Findings; len(found) != 1 || found[0].Severity != finding.Error || found[0].Path.String() != path.String() {
				t.Errorf("%s at %s: got %+v", value, path, found)
			}
		}
	})
}
