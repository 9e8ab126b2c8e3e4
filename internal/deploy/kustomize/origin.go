package kustomize

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// origin is that of a built object. It replays the build to find a line, so it costs nothing until there is a finding.
type origin struct {
	build *Build
	index int
}

// Scope implements document.Origin.
func (o origin) Scope() string { return o.build.Scope }

// Locate implements document.Origin. The place to edit is the last that wrote the value.
// For the object as a whole, it is the one that defines it.
func (o origin) Locate(_ document.Document, path fieldpath.Path, part document.Part) []finding.Location {
	final, where := o.build.objects[o.index], address{}
	if len(path) > 0 {
		where = newAddress(final.value(), path)
	}

	past := o.historyFor(where)
	if past == nil {
		return []finding.Location{o.build.At}
	}

	changes := past.writes(where)

	first, isWritten := o.locateBirth(past, where, changes, part)

	var places []finding.Location

	for _, one := range slices.Backward(changes) {
		places = append(places, o.locateChange(one, where, part))
	}

	if isWritten || len(places) == 0 {
		places = append(places, first)
	}

	if len(path) > 0 && !past.isWhole() && !past.gives(where, changes, final) {
		top := o.build.At
		top.Note = "which is too large to trace, and may change it"
		places = append(places, top)
	}

	return places
}

// historyFor spares the replay for the object as a whole, and for a value that is built as it is defined.
func (o origin) historyFor(where address) history {
	final := o.build.objects[o.index]
	candidates := o.build.definitionsOf(final.identity)

	if defined := o.build.untraced(candidates); len(where.path) == 0 && (len(candidates) == 1 || o.build.size.isLarge()) ||
		len(candidates) == 1 && defined.gives(where, nil, final) {
		return defined
	}

	return o.build.history(o.index)
}

// writes returns the steps that change the value at an address. It returns nil for the root path, which nearly every step changes.
func (h history) writes(where address) []change {
	if len(where.path) == 0 {
		return nil
	}

	return h.changes(where.view)
}

// gives reports whether a history, which may end before the build does, leaves the built value at an address.
func (h history) gives(where address, changes []change, final object) bool {
	if len(changes) > 0 {
		return where.view(changes[len(changes)-1].after) == where.view(final)
	}

	_, doc, isDefined := h.definition()

	return isDefined && where.viewOf(ast.NewTerm(doc.Value)) == where.view(final)
}

// locateBirth finds an address in the object's definition, and reports whether it has a value there.
func (o origin) locateBirth(past history, where address, changes []change, part document.Part) (finding.Location, bool) {
	file, doc, isDefined := past.definition()
	if !isDefined {
		at := o.build.locateStep(past.birth(), partOf(past.birth(), where))
		at.Note = "where the object is generated"

		first := o.build.objects[o.index]
		if len(changes) > 0 {
			first = changes[0].before
		}

		_, value := where.in(first.value())

		return at, value != nil
	}

	path, value := where.in(ast.NewTerm(doc.Value))
	if value == nil {
		// A missing field is located by its nearest parent.
		path = path.Index(-1)
	}

	at := o.build.locateIn(file, doc, path, part)
	at.Note = "where it is first written"

	return at, value != nil
}

// locateChange finds the line of a step that changes the value at an address.
func (o origin) locateChange(one change, where address, part document.Part) finding.Location {
	at := o.build.locateStep(one.step, partOf(one.step, where))
	if one.step.is("replacements") {
		at = o.build.locateReplacement(one.step, one.after.identity, where.path)
	}

	at.Note = "where " + one.step.field + " changes it"

	// A JSON patch also changes values that it does not name.
	if patch, path, isFound := o.build.writer(one, where); isFound || patch.YAML != nil {
		at = o.build.locateInPatch(one.step, patch, path, part)
		at.Note = "where a patch changes it"
	}

	return at
}

// partOf returns the path, within a step that is no patch, of the part that most likely writes the value at an address.
func partOf(s *step, where address) fieldpath.Path {
	if len(where.path) == 0 {
		return nil
	}

	key, _ := where.path.KeyAt(len(where.path) - 1)
	value := s.term()

	switch {
	case s.is("replicas"):
		return fieldpath.New("count")
	case s.is("images", "imageTags"):
		for _, field := range []string{"digest", "newTag", "newName"} {
			if terms.At(value, field) != nil {
				return fieldpath.New(field)
			}
		}
	case s.isGenerator() && where.path.String() == "metadata.name":
		return fieldpath.New("name")
	}

	// A label or an annotation stands under its key, and a generator's data as KEY=VALUE or as a file's name.
	found := fieldpath.Where(value.Value, func(step, value *ast.Term) bool {
		name, _, _ := strings.Cut(terms.Text(value), "=")

		return key != "" && (terms.Text(step) == key || s.isGenerator() && terms.Text(step) == "" && filepath.Base(name) == key)
	})
	if len(found) == 0 {
		return nil
	}

	return found[0]
}

// writer finds, in the patch of a step, the part that writes or removes the value at an address.
func (b *Build) writer(one change, where address) (patch document.Document, path fieldpath.Path, isFound bool) {
	patches := b.builder.patchOf(one.step)
	if len(patches) == 0 {
		return patch, nil, false
	}

	if operations := terms.Items(ast.NewTerm(patches[0].Value)); operations != nil {
		path, isFound = lastOperation(operations, one, where)

		return patches[0], path, isFound
	}

	patch = strategicPatchFor(patches, one.before)

	path, value := where.in(ast.NewTerm(patch.Value))
	if value == nil {
		path = path.Index(-1)
	}

	return patch, path, true
}

// strategicPatchFor picks, from a file of several, the patch that names an object. A base may have added to its name.
func strategicPatchFor(patches []document.Document, target object) document.Document {
	fit := func(patch document.Document) int {
		if name := patch.Name(); patch.Kind() == target.Kind && strings.Contains(target.Name, name) {
			return 1 + len(name)
		}

		return 0
	}

	return slices.MaxFunc(patches, func(a, b document.Document) int { return fit(a) - fit(b) })
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// lastOperation returns the path, in a JSON patch, of the last operation at, above or below an address.
func lastOperation(operations []*ast.Term, one change, where address) (fieldpath.Path, bool) {
	after := one.after.value()

	reached, _ := where.in(after)
	target := slices.Concat(reached, where.path[len(reached):])

	var fallback fieldpath.Path

	for i, operation := range slices.Backward(operations) {
		pointer := strings.Split(terms.Text(operation, "path"), "/")[1:]
		if terms.Text(operation, "op") == "test" || !overlaps(pointer, target) {
			continue
		}

		at, value := fieldpath.Path{}.Index(i), terms.At(operation, "value")
		if value == nil || len(pointer) > len(target) {
			return at.Key("path"), true
		}

		inner, found := where.below(len(pointer), value)
		if at = slices.Concat(at.Key("value"), inner); found == nil {
			at = at.Index(-1)
		}

		// Of several items that are appended, only one is at the address.
		if written, _ := after.Value.Find(ast.Ref(target[:len(pointer)])); !slices.Contains(pointer, "-") || written != nil && written.Compare(value.Value) == 0 {
			return at, true
		}

		if fallback == nil {
			fallback = at
		}
	}

	return fallback, fallback != nil
}

// overlaps reports whether one of a JSON pointer and a path starts with the other.
func overlaps(pointer []string, path fieldpath.Path) bool {
	for i := range min(len(pointer), len(path)) {
		key, isKey := path.KeyAt(i)
		if isKey && pointerEscapes.Replace(pointer[i]) != key || !isKey && pointer[i] != "-" && pointer[i] != path[i].String() {
			return false
		}
	}

	return true
}
