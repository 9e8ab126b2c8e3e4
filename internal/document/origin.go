package document

import (
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// Part says which half of a map's entry is meant.
type Part int

// The parts.
const (
	ValuePart Part = iota
	KeyPart
	// ObjectPart, with an empty path, asks only for the file of a rendered object, which takes no further render.
	ObjectPart
)

// Origin knows where a document's values were written.
type Origin interface {
	// Locate returns the place to edit, and then the other places that made the value. It returns at least one.
	Locate(doc Document, path fieldpath.Path, part Part) []finding.Location
	// Scope names the release or the build that the document belongs to. It is "" for a loose file.
	Scope() string
}

// Layered is an Origin that can give earlier versions of its document, as a base is of an overlay's object.
type Layered interface {
	// Attribute corrects a finding's locations by the version in which check first finds the fault.
	Attribute(found finding.Finding, check func(Document) []finding.Finding) finding.Finding
}

// Reviser is an Origin that knows more of a finding than its places, such as whether quotes would fix it, or an unknown value causes it.
type Reviser interface {
	Revise(doc Document, found finding.Finding, part Part) finding.Finding
}

// Amended is the Origin of a document that differs from another in a few values, such as a default namespace.
type Amended interface {
	// From returns the other document, and false if the value at the path is one of those that differ.
	From(path fieldpath.Path) (Document, bool)
}

// Underlying returns the earliest document from which this one has the value at a path.
// Its origin is the one to ask as a Layered or a Reviser.
func (d Document) Underlying(path fieldpath.Path) Document {
	if amended, isAmended := d.Origin.(Amended); isAmended {
		if from, isSame := amended.From(path); isSame {
			return from.Underlying(path)
		}
	}

	return d
}

// Written is the origin of a document that stands in its file as it is. In is its scope, if it has one.
type Written struct{ In string }

// Locate implements Origin. An ignore comment counts on the line of the key, and on that of the value.
func (Written) Locate(doc Document, path fieldpath.Path, part Part) []finding.Location {
	value, key := doc.YAML.Locate(path), doc.YAML.LocateKey(path)

	at := finding.Location{File: doc.File, Position: value, Ignores: slices.Concat(doc.YAML.Ignores(value.Line), doc.YAML.Ignores(key.Line))}
	if part == KeyPart {
		at.Position = key
	}

	return []finding.Location{at}
}

// Scope implements Origin.
func (w Written) Scope() string { return w.In }

// Fixed is an origin that gives the same places for every path.
type Fixed struct {
	In     string
	Places []finding.Location
}

// Locate implements Origin.
func (f Fixed) Locate(Document, fieldpath.Path, Part) []finding.Location {
	return slices.Clone(f.Places)
}

// Scope implements Origin.
func (f Fixed) Scope() string { return f.In }

// Locator completes the findings in one document.
type Locator struct {
	doc Document
	// digests remembers values, since many findings can point at one large map.
	digests map[ast.Value]finding.Digest
}

// Locator returns one for this document. It is not safe for concurrent use.
func (d Document) Locator() Locator { return Locator{doc: d, digests: map[ast.Value]finding.Digest{}} }

// Locate gives a finding its object, locations and key, from its rule, path and message.
func (l Locator) Locate(found finding.Finding, part Part) finding.Finding {
	found.Object, found.Key = l.doc.Ref(), l.key(found)

	if scope := l.doc.Origin.Scope(); scope != "" {
		found.Scopes = []string{scope}
	}

	// It will only be counted, so no build is replayed for it.
	if found.Gap != nil {
		found.At = found.Gap.At

		return found
	}

	places := l.doc.Origin.Locate(l.doc, found.Path, part)
	found.At, found.Via = places[0], places[1:]

	underlying := l.doc.Underlying(found.Path)
	if reviser, ok := underlying.Origin.(Reviser); ok {
		return reviser.Revise(underlying, found, part)
	}

	return found
}

func (l Locator) key(found finding.Finding) finding.Key {
	var field strings.Builder

	value := l.doc.Value

	for _, step := range found.Path {
		if value != nil {
			value, _ = value.Find(ast.Ref{step})
		}

		if _, isKey := step.Value.(ast.String); isKey {
			field.WriteString("." + step.String())
		} else {
			field.WriteString("[" + ast.String(terms.Text(ast.NewTerm(value), "name")).String() + "]")
		}
	}

	key := finding.Key{Rule: found.Rule, Field: field.String(), Message: found.Message}
	if value == nil {
		return key
	}

	if _, known := l.digests[value]; !known {
		l.digests[value] = sha256.Sum256([]byte(value.String()))
	}

	key.Value, key.IsCollection = l.digests[value], !ast.IsScalar(value)

	return key
}
