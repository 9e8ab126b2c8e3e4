package fieldpath

import (
	"iter"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/terms"
)

// Children yields the entries of a map or the items of a list, and nothing for any other term.
func Children(term *ast.Term) iter.Seq2[*ast.Term, *ast.Term] {
	return func(yield func(step, child *ast.Term) bool) {
		for i, item := range terms.Items(term) {
			if !yield(ast.InternedTerm(i), item) {
				return
			}
		}

		terms.Object(term).Until(func(key, child *ast.Term) bool { return !yield(key, child) })
	}
}

// Difference is a place where two values part. Before or After is nil if that value has nothing there.
type Difference struct {
	Path          Path
	Before, After *ast.Term
}

// Diff returns the deepest places where two values differ.
func Diff(before, after ast.Value) []Difference {
	return diff(Path{}, ast.NewTerm(before), ast.NewTerm(after))
}

func diff(path Path, before, after *ast.Term) (found []Difference) {
	if before.Equal(after) {
		return nil
	}

	if before == nil || after == nil || ast.IsScalar(before.Value) || ast.ValueName(before.Value) != ast.ValueName(after.Value) {
		return []Difference{{Path: path, Before: before, After: after}}
	}

	for step, child := range Children(after) {
		found = append(found, diff(append(slices.Clip(path), step), before.Get(step), child)...)
	}

	for step, child := range Children(before) {
		if after.Get(step) == nil {
			found = append(found, Difference{Path: append(slices.Clip(path), step), Before: child})
		}
	}

	return found
}

// LastKey returns the last step that is a map key, or "".
func (p Path) LastKey() string {
	for i := range slices.Backward(p) {
		if key, isKey := p.KeyAt(i); isKey {
			return key
		}
	}

	return ""
}
