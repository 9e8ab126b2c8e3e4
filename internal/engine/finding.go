package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/manifest"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// Finding is one mistake, ready to be reported.
type Finding struct {
	Rule     string
	Severity catalog.Severity
	Message  string
	Fix      string

	File     string
	Position manifest.Position
	// Object names the object, as in "Fleet games/arena"; "" for other documents.
	Object string
	Path   manifest.Path

	// Quotable says that quoting the scalar at Path is the whole cure, and is safe.
	Quotable bool
	// Ignored says that a comment in the file silences it.
	Ignored bool
}

// Compare orders findings as they are reported.
func Compare(a, b Finding) int {
	return cmp.Or(
		cmp.Compare(a.File, b.File),
		cmp.Compare(a.Position.Line, b.Position.Line),
		cmp.Compare(a.Position.Column, b.Position.Column),
		cmp.Compare(a.Rule, b.Rule),
		cmp.Compare(a.Object, b.Object),
		slices.CompareFunc(a.Path, b.Path, ast.TermValueCompare),
		cmp.Compare(a.Message, b.Message),
	)
}

// finding reads what the router returned: {rule, severity, path, msg}, and perhaps {fix, key, quote}.
func (e *Engine) finding(term *ast.Term, doc *manifest.Document) (Finding, error) {
	rule, _ := e.catalog.Rule(terms.Text(term, "rule"))

	path, ok := manifest.PathOf(term.Get(ast.InternedTerm("path")))
	if !ok || terms.Text(term, "msg") == "" {
		return Finding{}, fmt.Errorf("a finding needs a path and a msg: %v", term)
	}

	finding := Finding{
		Rule: rule.ID, Severity: catalog.Severity(terms.Text(term, "severity")),
		Message: terms.Text(term, "msg"), Fix: cmp.Or(terms.Text(term, "fix"), rule.Fix),
		File: doc.File, Position: doc.Locate(path), Object: doc.Title(), Path: path,
		Quotable: isSet(term, "quote"),
	}

	key := doc.LocateKey(path)
	finding.Ignored = doc.Ignored(rule.ID, finding.Position.Line) || doc.Ignored(rule.ID, key.Line)

	if isSet(term, "key") {
		finding.Position = key
	}

	return finding, nil
}

func intAt(object *ast.Term, key string) (int, bool) {
	if term := object.Get(ast.InternedTerm(key)); term != nil {
		number, _ := term.Value.(ast.Number)

		return number.Int()
	}

	return 0, false
}

func isSet(object *ast.Term, key string) bool {
	return ast.InternedTerm(true).Equal(object.Get(ast.InternedTerm(key)))
}
