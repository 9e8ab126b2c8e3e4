package diff

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	textdiff "github.com/rogpeppe/go-internal/diff"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/secret"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// Field is a value that differs. Before or After is missing if that revision lacks it.
type Field struct {
	// Path names a list's items by their names, if they have any.
	Path   string          `json:"path"`
	Before json.RawMessage `json:"before,omitempty"`
	After  json.RawMessage `json:"after,omitempty"`
	// Lines take the place of both for a text of several lines, in the form of a unified diff.
	Lines []string `json:"lines,omitempty"`
}

// fields collects the differences between two forms of an object, and shows no Secret's value.
type fields struct {
	secrets *secret.Set
	// root is either form.
	root  *ast.Term
	found []Field
}

// compare descends to the scalars. Either term may be nil. The keys are the path with "" for each index.
func (f *fields) compare(path fieldpath.Path, keys []string, before, after *ast.Term) {
	old, next := children(before), children(after)

	switch {
	case before != nil && after != nil && before.Equal(after):
	case len(old)+len(next) == 0:
		f.add(path, keys, before, after)
	case before != nil && after != nil && ast.ValueName(before.Value) != ast.ValueName(after.Value):
		f.compare(path, keys, before, nil)
		f.compare(path, keys, nil, after)
	case ast.ValueName(cmp.Or(before, after).Value) == "array":
		f.compareLists(path, keys, old, next)
	default:
		names := slices.Concat(terms.Object(before).Keys(), terms.Object(after).Keys())
		slices.SortFunc(names, ast.TermValueCompare)

		for _, name := range slices.CompactFunc(names, (*ast.Term).Equal) {
			key := terms.Text(name)
			below := append(slices.Clip(keys), key)
			f.compare(path.Key(secret.Key(f.root, below)), below, terms.At(before, key), terms.At(after, key))
		}
	}
}

func children(term *ast.Term) (all []*ast.Term) {
	for _, child := range fieldpath.Children(term) {
		all = append(all, child)
	}

	return all
}

// compareLists pairs items by name. Without names it pairs those between the ends that both lists share, so that an insertion shifts nothing.
func (f *fields) compareLists(path fieldpath.Path, keys []string, old, next []*ast.Term) {
	oldNames, oldByName := named(old)
	nextNames, nextByName := named(next)

	if len(oldByName) < len(old) || len(nextByName) < len(next) {
		start := 0
		for start < min(len(old), len(next)) && old[start].Equal(next[start]) {
			start++
		}

		for start < min(len(old), len(next)) && old[len(old)-1].Equal(next[len(next)-1]) {
			old, next = old[:len(old)-1], next[:len(next)-1]
		}

		size := max(len(old), len(next))
		old, next = append(slices.Clip(old), make([]*ast.Term, size)...), append(slices.Clip(next), make([]*ast.Term, size)...)

		for i := start; i < size; i++ {
			f.compare(path.Index(i), append(slices.Clip(keys), ""), old[i], next[i])
		}

		return
	}

	lost := slices.DeleteFunc(slices.Clone(oldNames), func(name string) bool { return nextByName[name] != nil })
	for _, name := range slices.Concat(lost, nextNames) {
		// A variable is printed in brackets, as an index is.
		step := ast.VarTerm(f.secrets.Field(f.root, keys, name, name))
		f.compare(append(slices.Clip(path), step), append(slices.Clip(keys), name), oldByName[name], nextByName[name])
	}

	oldOrder := slices.DeleteFunc(oldNames, func(name string) bool { return nextByName[name] == nil })
	if order := slices.DeleteFunc(nextNames, func(name string) bool { return oldByName[name] == nil }); !slices.Equal(oldOrder, order) {
		f.add(append(slices.Clip(path), ast.VarTerm("order")), keys, ast.StringTerm(strings.Join(oldOrder, ", ")), ast.StringTerm(strings.Join(order, ", ")))
	}
}

func named(items []*ast.Term) (names []string, byName map[string]*ast.Term) {
	byName = map[string]*ast.Term{}

	for _, item := range items {
		if name := terms.Text(item, "name"); name != "" {
			names, byName[name] = append(names, name), item
		}
	}

	return names, byName
}

// add records two scalars or empty collections. They are compared before they are masked, so a masked value still shows as changed.
func (f *fields) add(path fieldpath.Path, keys []string, before, after *ast.Term) {
	old, next := terms.Text(before), terms.Text(after)
	field := Field{Path: path.String(), Before: f.shown(keys, before), After: f.shown(keys, after)}

	// Not even the number of a Secret's lines is shown.
	isMasked := f.secrets.Field(f.root, keys, "", "") == secret.Mask
	if !isMasked && strings.Contains(old+next, "\n") && (before == nil || old != "") && (after == nil || next != "") {
		field.Before, field.After = nil, nil

		const header = 3

		for _, line := range slices.Collect(strings.Lines(string(textdiff.Diff("", []byte(old), "", []byte(next)))))[header:] {
			if line = strings.TrimSuffix(line, "\n"); strings.ContainsAny(line[:1], " +-") {
				line = line[:1] + f.secrets.Field(f.root, keys, old+next, line[1:])
			}

			field.Lines = append(field.Lines, line)
		}
	}

	f.found = append(f.found, field)
}

func (f *fields) shown(keys []string, value *ast.Term) json.RawMessage {
	if value == nil {
		return nil
	}

	text := terms.Literal(value)
	if shown := f.secrets.Field(f.root, keys, text, text); shown != text && ast.IsScalar(value.Value) {
		return terms.JSON(ast.String(shown))
	}

	return terms.JSON(value.Value)
}
