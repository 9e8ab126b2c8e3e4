package gitops

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// assigned is the origin of a document in which a declaration has set one value.
type assigned struct {
	before document.Document
	path   fieldpath.Path
	from   Field
}

// Assign returns the document with a value of a declaration at a path. If that value is unknown, so is its copy.
func Assign(doc document.Document, path fieldpath.Path, from Field) document.Document {
	doc.Origin = assigned{before: doc, path: path, from: from}
	doc.Value = terms.With(ast.NewTerm(doc.Value), path, from.Term).Value

	if gap := from.Doc.GapAt(from.Path, document.ValuePart); gap != nil {
		return doc.WithUnknown(from.Doc.Count(*gap), path)
	}

	for _, gap := range from.Doc.Gaps {
		if gap.Path.HasPrefix(from.Path) && len(gap.Path) > len(from.Path) {
			gap.Path, gap.Unchecked = slices.Concat(path, gap.Path[len(from.Path):]), from.Doc.Count(gap)
			doc = doc.With(gap)
		}
	}

	return doc
}

// Locate implements document.Origin.
func (a assigned) Locate(_ document.Document, path fieldpath.Path, part document.Part) []finding.Location {
	if path.HasPrefix(a.path) {
		return a.from.Below(path[len(a.path):]).Places()
	}

	return a.before.Origin.Locate(a.before, path, part)
}

// From implements document.Amended.
func (a assigned) From(path fieldpath.Path) (document.Document, bool) {
	return a.before, !path.HasPrefix(a.path)
}

// Scope implements document.Origin.
func (a assigned) Scope() string { return a.before.Origin.Scope() }

// pointing is the origin of a document that carries notes on the fields of another.
type pointing struct{ at document.Document }

// Locate implements document.Origin.
func (p pointing) Locate(_ document.Document, path fieldpath.Path, part document.Part) []finding.Location {
	return p.at.Origin.Locate(p.at, path, part)
}

// Revise implements document.Reviser. A chart that prints the field knows whether values that were not seen may change it.
func (p pointing) Revise(_ document.Document, found finding.Finding, part document.Part) finding.Finding {
	at := p.at.Underlying(found.Path)
	if reviser, isReviser := at.Origin.(document.Reviser); isReviser {
		return reviser.Revise(at, found, part)
	}

	return found
}

// Scope implements document.Origin.
func (p pointing) Scope() string { return p.at.Origin.Scope() }

// Noted returns the places with a note on the first, for use in a finding's Via.
func Noted(places []finding.Location, note string) []finding.Location {
	places = slices.Clone(places)
	places[0].Note = note

	return places
}
