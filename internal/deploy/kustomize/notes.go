package kustomize

import (
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// withNotes tells the rules what the build did to an object. It replays only where the object gives cause,
// and calls skipped with each step that it could not follow.
func (b *Build) withNotes(doc document.Document, index int, skipped func(s *step, question string)) document.Document {
	from := origin{build: b, index: index}
	doc.Notes.Build.Rounded, doc.Notes.Build.Replaced = from.roundings(doc, skipped), from.replacedLists(doc, skipped)
	doc.Notes.Build.Overwritten = from.overwrittenMaps(doc)

	// A generator copies its files as they are written, so no template has printed them.
	if doc.Notes.Printed != nil && b.isGenerated(b.objects[index].identity) {
		doc.Notes.Printed = nil
	}

	// Most objects have no variable, and need no walk.
	if b.WarnsOfVariables && strings.Contains(b.objects[index].text.Value(), "${") {
		fieldpath.Walk(doc.Value, func(path fieldpath.Path, value *ast.Term) {
			if text := terms.Text(value); strings.Contains(text, "${") && variable.MatchString(text) && isNameOrLabel(path) {
				doc.Notes.Build.Variables = append(doc.Notes.Build.Variables, slices.Clone(path))
			}
		})
	}

	return doc
}

// isNameOrLabel picks the places where a variable cannot be meant for a script.
func isNameOrLabel(path fieldpath.Path) bool {
	last := path[max(0, len(path)-3):]

	return path.String() == "metadata.name" || path.String() == "metadata.namespace" || len(last) == 3 && last.HasPrefix(fieldpath.New("metadata", "labels"))
}

// manyDigits matches the start of a number that may be beyond 2^53, in JSON without spaces.
var manyDigits = regexp.MustCompile(`[:,\[]-?[0-9]{16}`)

// roundings finds the integers that a JSON patch has passed through a float64, as it does all of its target's.
func (o origin) roundings(doc document.Document, skipped func(*step, string)) []document.Rounding {
	if !manyDigits.MatchString(o.build.objects[o.index].text.Value()) {
		return nil
	}

	var found []document.Rounding

	for _, path := range fieldpath.Where(doc.Value, func(_, value *ast.Term) bool { return integerOf(value).BitLen() > 53 }) {
		built := integerOf(path.In(doc.Value))
		if o.isDefinedAs(path, built) {
			continue
		}

		written := integerOf(o.written(newAddress(ast.NewTerm(doc.Value), path)))

		before, _ := written.Float64()
		if after, _ := built.Float64(); before == after && written.Cmp(built) != 0 {
			found = append(found, document.Rounding{Path: path, Written: written.String(), Built: built.String()})
		} else if past := o.build.history(o.index); past != nil && !past.isWhole() && written.Cmp(built) != 0 {
			skipped(past.birth(), "whether "+path.String()+" of "+doc.Title()+" is rounded")
		}
	}

	return found
}

// isDefinedAs spares a replay for an integer that is built as it is defined, such as a bound in a CRD.
func (o origin) isDefinedAs(path fieldpath.Path, built *big.Int) bool {
	past := o.historyFor(address{})
	if past == nil {
		return false
	}

	_, doc, isDefined := past.definition()

	return isDefined && integerOf(path.In(doc.Value)).Cmp(built) == 0
}

// integerOf returns 0 for anything but an integer.
func integerOf(term *ast.Term) *big.Int {
	if term != nil {
		if number, isNumber := term.Value.(ast.Number); isNumber {
			if integer, isInteger := new(big.Int).SetString(string(number), 10); isInteger {
				return integer
			}
		}
	}

	return new(big.Int)
}

// written returns the value that the last patch to give one has at an address, or else the object's definition.
func (o origin) written(where address) *ast.Term {
	past := o.build.history(o.index)
	if past == nil {
		return nil
	}

	for _, one := range slices.Backward(past.changes(where.view)) {
		if patch, path, isFound := o.build.writer(one, where); isFound && path.In(patch.Value) != nil {
			return path.In(patch.Value)
		}
	}

	_, doc, isDefined := past.definition()
	if !isDefined {
		return nil
	}

	_, value := where.in(ast.NewTerm(doc.Value))

	return value
}

// patchedList is a list of named items in a strategic merge patch.
type patchedList struct {
	step *step
	// kind is that of the patch's target, and "" for any.
	kind  string
	path  fieldpath.Path
	items *ast.Term
}

func (b *Build) findPatchedLists() []patchedList {
	var lists []patchedList

	for _, s := range b.builder.stepsBelow(b.top) {
		for _, patch := range b.builder.patchOf(s) {
			kind := patch.Kind()
			if target := terms.At(s.term(), "target"); target != nil {
				kind = terms.Text(target, "kind")
			}

			// A directive says that its author knows how lists are merged.
			if _, isMap := patch.Value.(ast.Object); !isMap || strings.Contains(patch.Value.String(), `"$patch"`) {
				continue
			}

			for _, path := range fieldpath.Where(patch.Value, func(_, value *ast.Term) bool { return len(byName(value)) > 0 }) {
				if !slices.ContainsFunc(path, func(key *ast.Term) bool { return terms.Text(key) == "" }) {
					lists = append(lists, patchedList{step: s, kind: kind, path: path, items: path.In(patch.Value)})
				}
			}
		}
	}

	return lists
}

func byName(list *ast.Term) map[string]*ast.Term {
	var items map[string]*ast.Term

	for _, item := range terms.Items(list) {
		if name := terms.Text(item, "name"); name != "" {
			if items == nil {
				items = map[string]*ast.Term{}
			}

			items[name] = item
		}
	}

	return items
}

// replacedLists finds the fields that a custom resource loses, since kustomize has no schema by which to merge its lists.
func (o origin) replacedLists(doc document.Document, skipped func(*step, string)) []document.ReplacedList {
	if !strings.Contains(doc.Text("apiVersion"), ".") {
		return nil
	}

	var found []document.ReplacedList

	for _, list := range o.build.patchedLists() {
		final := list.path.In(doc.Value)
		if final == nil || list.kind != "" && list.kind != doc.Kind() || len(commonNames(final, list.items)) == 0 {
			continue
		}

		if !o.mayLose(list, final) {
			continue
		}

		where := address{path: list.path, items: make([]*ast.Term, len(list.path))}

		past := o.build.history(o.index)

		one, isReplayed := past.across(list.step)
		if !isReplayed && !past.isWhole() {
			skipped(list.step, "whether its patch drops fields from "+list.path.String())
		}

		if isReplayed && where.view(one.before) != where.view(one.after) {
			_, before := where.in(one.before.value())
			if lost := lostFields(before, list.items, final); len(lost) > 0 {
				found = append(found, document.ReplacedList{Path: list.path, Lost: lost})
			}
		}
	}

	return found
}

// mayLose reports whether the object's definition or another patch may give a field that the built list lacks. Only then is a replay needed.
func (o origin) mayLose(list patchedList, final *ast.Term) bool {
	loses := func(before *ast.Term) bool {
		return before != nil && len(lostFields(before, list.items, final)) > 0
	}

	candidates := o.build.definitionsOf(o.build.objects[o.index].identity)
	for i := range candidates {
		if _, doc, isDefined := o.build.untraced(candidates[i:]).definition(); isDefined && loses(list.path.In(doc.Value)) {
			return true
		}
	}

	for _, s := range o.build.builder.stepsBelow(o.build.top) {
		for _, patch := range o.build.builder.patchOf(s) {
			writesList := func(operation *ast.Term) bool {
				return overlaps(strings.Split(terms.Text(operation, "path"), "/")[1:], list.path)
			}
			if loses(list.path.In(patch.Value)) || slices.ContainsFunc(terms.Items(ast.NewTerm(patch.Value)), writesList) {
				return true
			}
		}
	}

	return len(candidates) == 0
}

func commonNames(a, b *ast.Term) []string {
	others := byName(b)

	return slices.DeleteFunc(slices.Collect(maps.Keys(byName(a))), func(name string) bool { return others[name] == nil })
}

// lostFields returns, for each item that a patch gives again, the fields that neither the patch nor the result has.
func lostFields(before, patch, final *ast.Term) map[string][]string {
	lost := map[string][]string{}

	for _, name := range commonNames(before, patch) {
		given, kept := byName(patch)[name], byName(final)[name]

		for key := range fieldpath.Children(byName(before)[name]) {
			if kept != nil && given.Get(key) == nil && kept.Get(key) == nil {
				lost[name] = append(lost[name], terms.Text(key))
			}
		}
	}

	return lost
}
