package gitops

import (
	"slices"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// shared is the origin of a document that stands in its file, and that several workers locate values in.
type shared struct {
	locating *sync.Mutex
	scope    string
	// isIncidental says that the user has asked neither for the file nor for what deploys it.
	isIncidental bool
}

// Locate implements document.Origin.
func (s shared) Locate(doc document.Document, path fieldpath.Path, part document.Part) []finding.Location {
	s.locating.Lock()
	defer s.locating.Unlock()

	places := document.Written{}.Locate(doc, path, part)
	places[0].Incidental = s.isIncidental

	return places
}

// Scope implements document.Origin.
func (s shared) Scope() string { return s.scope }

// assigned is the origin of a document in which a declaration has set one value.
type assigned struct {
	before document.Document
	path   fieldpath.Path
	from   field
}

// assign returns the document with a value of a declaration at a path.
func assign(doc document.Document, path fieldpath.Path, from field) document.Document {
	doc.Origin = assigned{before: doc, path: path, from: from}
	doc.Value = replaced(ast.NewTerm(doc.Value), path, from.term).Value

	if from.isUnknown() || from.isPlaceholder() {
		return doc.Suppress(path)
	}

	return doc
}

// Locate implements document.Origin.
func (a assigned) Locate(_ document.Document, path fieldpath.Path, part document.Part) []finding.Location {
	if path.HasPrefix(a.path) {
		return a.from.places()
	}

	return a.before.Origin.Locate(a.before, path, part)
}

// From implements document.Amended.
func (a assigned) From(path fieldpath.Path) (document.Document, bool) {
	return a.before, !path.HasPrefix(a.path)
}

// Scope implements document.Origin.
func (a assigned) Scope() string { return a.before.Origin.Scope() }

// pointing is the origin of a document that carries notes on a field of another.
type pointing struct {
	at    field
	scope string
}

// Locate implements document.Origin.
func (p pointing) Locate(_ document.Document, path fieldpath.Path, part document.Part) []finding.Location {
	return p.at.doc.Origin.Locate(p.at.doc, path, part)
}

// Scope implements document.Origin.
func (p pointing) Scope() string { return p.scope }

// noted returns the places with a note on the first, for use in a finding's Via.
func noted(places []finding.Location, note string) []finding.Location {
	places = slices.Clone(places)
	places[0].Note = note

	return places
}
