package policy

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/engine"
	"github.com/fleetvet/fleetvet/internal/manifest"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// Finding is one result of a policy. Its Rule is the result's own "rule" or
// else the rule's name, as in main/deny_root. Its File differs from its Input
// when _loc, or a path into combined documents, leads elsewhere.
type Finding struct {
	engine.Finding
	Scope

	// Query is the rule that gave it, as in data.main.deny_root.
	Query string
	// Metadata is the result without msg and _loc. It is nil for a plain message.
	Metadata ast.Object
}

// Compare orders findings as they are reported.
func Compare(a, b Finding) int {
	if order := cmp.Or(
		engine.Compare(a.Finding, b.Finding), cmp.Compare(a.Input, b.Input), cmp.Compare(a.Query, b.Query),
	); order != 0 {
		return order
	}

	return cmp.Compare(fmt.Sprint(a.Metadata), fmt.Sprint(b.Metadata))
}

// findings reads the value of a rule.
func (r rule) findings(value *ast.Term, subject subject, scope Scope) ([]Finding, error) {
	switch value.Value.(type) {
	case ast.Set, *ast.Array:
	default:
		return nil, fmt.Errorf("is %v, which is not a set of messages", value)
	}

	var findings []Finding

	for _, result := range elements(value) {
		finding := Finding{Scope: scope, Query: r.query}
		finding.Severity, finding.Message = r.severity, terms.Text(result)

		if object, ok := result.Value.(ast.Object); ok {
			finding.Message = terms.Text(object.Get(ast.InternedTerm("msg")))
			finding.Metadata = object.Diff(ast.NewObject(ast.InternedItem("msg", ""), ast.InternedItem("_loc", "")))
		}

		if finding.Message == "" {
			return nil, fmt.Errorf("holds %v, which is neither a message nor an object with one as its msg", result)
		}

		finding.Rule = cmp.Or(terms.Text(result, "rule"), r.id)
		finding.Fix = terms.Text(result, "fix")
		finding.place(result, subject)
		findings = append(findings, finding)
	}

	return findings, nil
}

// place puts the finding at its _loc, or else at its path, or else at the start of the document.
func (f *Finding) place(result *ast.Term, subject subject) {
	f.File = subject.name

	if doc, path := subject.resolve(pathOf(result.Get(ast.InternedTerm("path")), subject.value)); doc != nil {
		f.File, f.Position, f.Object, f.Path = doc.File, doc.Locate(path), doc.Title(), path
	}

	loc := result.Get(ast.InternedTerm("_loc"))
	if loc == nil {
		return
	}

	if file := terms.Text(loc, "file"); file != "" && file != f.File {
		f.File, f.Position = file, manifest.Position{}
	}

	if term := loc.Get(ast.InternedTerm("line")); term != nil {
		number, _ := term.Value.(ast.Number)
		if line, ok := number.Int(); ok && line > 0 && line != f.Position.Line {
			f.Position = manifest.Position{Line: line}
		}
	}
}

var pathStep = regexp.MustCompile(`\[[^\]]*\]|[^.\[\]]+`)

// pathOf reads an array of keys and indexes, or text such as spec.ports[0].name.
// Existing policies also call a file's name "path", so text must start at a key of the input.
func pathOf(term *ast.Term, input ast.Value) manifest.Path {
	if path, ok := manifest.PathOf(term); ok {
		if slices.ContainsFunc(path, func(step *ast.Term) bool { return !ast.IsScalar(step.Value) }) {
			return nil
		}

		return path
	}

	var path manifest.Path

	for _, step := range pathStep.FindAllString(terms.Text(term), -1) {
		key := strings.Trim(step, `[]"`)
		if index, err := strconv.Atoi(key); err == nil && step == "["+key+"]" {
			path = append(path, ast.InternedTerm(index))
		} else {
			path = append(path, ast.StringTerm(key))
		}
	}

	if len(path) == 0 || ast.NewTerm(input).Get(path[0]) == nil {
		return nil
	}

	return path
}
