package document

import (
	"cmp"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// GapKind says what is not known at a gap's path.
type GapKind int

const (
	// UnknownValue is a value that is filled in later. Its key and its neighbours are known.
	UnknownValue GapKind = iota
	// UnknownKey is a key that is filled in later.
	UnknownKey
	// MayBeAdded is a field that is not there yet. At the root, any field may be added, as to a patch.
	MayBeAdded
	// MayChange is a value of which a part is made up. A finding counts if the gap's Instead has it too.
	MayChange
)

// Gap is a part of a document that the input does not show. A finding that depends on it is counted, and not reported.
type Gap struct {
	Kind    GapKind
	Path    fieldpath.Path
	Instead *ast.Term
	// Unchecked is how the summary counts it. Without a place of its own, it gets the document's.
	finding.Unchecked
	// IsGuess says that the value may be meant as it is. Such a gap is counted only if it hides a finding.
	IsGuess bool
}

// With returns the document with more gaps.
func (d Document) With(gaps ...Gap) Document {
	if len(gaps) > 0 {
		d.Gaps = slices.Concat(d.Gaps, gaps)
	}

	return d
}

// WithUnknown returns the document with an unknown value at each path.
func (d Document) WithUnknown(why finding.Unchecked, paths ...fieldpath.Path) Document {
	gaps := make([]Gap, len(paths))
	for i, path := range paths {
		gaps[i] = Gap{Path: path, Unchecked: why}
	}

	return d.With(gaps...)
}

// IsPartial reports whether any field may yet be added, so that none can be reported as missing.
func (d Document) IsPartial() bool {
	return slices.ContainsFunc(d.Gaps, func(gap Gap) bool { return gap.Kind == MayBeAdded && len(gap.Path) == 0 })
}

// IsDeployed reports whether a cluster gets the document as an object. It gets neither a patch nor the input of a build.
func (d Document) IsDeployed() bool {
	return d.Class == Object && d.Stage != Ingredient && (d.Stage != Authored || !d.IsPartial())
}

// Unknown returns the paths whose values are filled in later.
func (d Document) Unknown() (paths []fieldpath.Path) {
	for _, gap := range d.Gaps {
		if gap.Kind == UnknownValue || gap.Kind == UnknownKey {
			paths = append(paths, gap.Path)
		}
	}

	return paths
}

// GapAt returns the gap that holds the key or the value at a path, or nil.
func (d Document) GapAt(path fieldpath.Path, part Part) *Gap {
	for i, gap := range d.Gaps {
		isOwnKey := part == KeyPart && len(path) == len(gap.Path) && len(path) > 0

		switch {
		case !path.HasPrefix(gap.Path), gap.Kind == MayChange:
		case gap.Kind == UnknownValue && isOwnKey, gap.Kind == MayBeAdded && len(gap.Path) == 0:
		default:
			return &d.Gaps[i]
		}
	}

	return nil
}

// malformed is of the wrong type for any field. The scan drops it, and the rules keep quiet about what the scan has dropped.
var malformed = ast.ArrayTerm(ast.ArrayTerm())

// Masked returns the document without the values of its gaps, and the first such gap, or nil.
// A finding that the result does not have depends on one of those values, wherever it is reported.
func (d Document) Masked() (Document, *Gap) {
	var first *Gap

	root := ast.NewTerm(d.Value)

	for i, gap := range d.Gaps {
		if (gap.Kind == UnknownValue || gap.Kind == MayChange) && len(gap.Path) > 0 && gap.Path.In(root.Value) != nil {
			root, first = terms.With(root, gap.Path, cmp.Or(gap.Instead, malformed)), cmp.Or(first, &d.Gaps[i])
		}
	}

	faults := map[SchemaProblem][]SchemaFault{}
	for problem, all := range d.Notes.Schema {
		if certain := slices.DeleteFunc(slices.Clone(all), func(fault SchemaFault) bool { return fault.IsUncertain }); len(certain) > 0 {
			faults[problem] = certain
		}
	}

	d.Value, d.Notes.Schema = root.Value, faults

	return d, first
}

// WithoutUnknown returns the document without the values that are filled in later, and the first such gap, or nil.
// An item of a list becomes null, so that the others keep their places.
func (d Document) WithoutUnknown() (Document, *Gap) {
	var first *Gap

	for i, gap := range d.Gaps {
		if gap.Kind == MayBeAdded || len(gap.Path) == 0 || gap.Path.In(d.Value) == nil {
			continue
		}

		instead := gap.Instead
		if _, isItem := gap.Path.IndexAt(len(gap.Path) - 1); isItem {
			instead = cmp.Or(instead, ast.InternedNullTerm)
		}

		d.Value, first = terms.With(ast.NewTerm(d.Value), gap.Path, instead).Value, cmp.Or(first, &d.Gaps[i])
	}

	return d, first
}

// Count returns a gap's entry in the summary.
func (d Document) Count(gap Gap) finding.Unchecked {
	left := gap.Unchecked
	if left.At.File == "" {
		left.At, left.Object = d.Place(), d.Ref()
		left.Message = cmp.Or(d.Title(), "it") + " " + left.Message
	}

	return left
}

// Unchecked returns the entries of the gaps that are counted even if they hide no finding.
func (d Document) Unchecked() (left []finding.Unchecked) {
	for i, gap := range d.Gaps {
		isRepeat := i > 0 && d.Gaps[i-1].Message == gap.Message && !d.Gaps[i-1].IsGuess
		if d.Stage != Ingredient && !gap.IsGuess && !isRepeat {
			left = append(left, d.Count(gap))
		}
	}

	return left
}

// WithCiphertext opens a gap at each value that SOPS has encrypted. Its own key is gone once it has decrypted them.
func (d Document) WithCiphertext() Document {
	if d.Class != Object || d.Stage == Rendered || !d.IsFromSOPS() {
		return d
	}

	hidden := fieldpath.Where(d.Value, func(_, value *ast.Term) bool { return IsCiphertext(terms.Text(value)) })

	return d.WithMoot(fieldpath.New("sops")).WithUnknown(finding.Unchecked{Reason: finding.Encrypted, Message: "has values that SOPS has encrypted"}, hidden...)
}
