package kustomize

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// addedMap is the value of a JSON patch's add, if that is a map under a key.
type addedMap struct {
	step  *step
	path  fieldpath.Path
	value ast.Object
}

func (b *Build) findAddedMaps() (added []addedMap) {
	for _, s := range b.builder.stepsBelow(b.top) {
		for _, patch := range b.builder.patchOf(s) {
			for _, operation := range terms.Items(ast.NewTerm(patch.Value)) {
				one, isItem := addedMap{step: s, value: terms.Object(operation, "value")}, true

				for _, key := range strings.Split(terms.Text(operation, "path"), "/")[1:] {
					if index, err := strconv.Atoi(key); err == nil {
						one.path, isItem = one.path.Index(index), true
					} else {
						one.path, isItem = one.path.Key(pointerEscapes.Replace(key)), key == "-"
					}
				}

				if terms.Text(operation, "op") == "add" && !isItem && one.value.Len() > 0 {
					added = append(added, one)
				}
			}
		}
	}

	return added
}

// overwrittenMaps finds the maps of an object's definition that an add replaces. One that gives some of their keys again is meant to.
func (o origin) overwrittenMaps(doc document.Document) (found []document.OverwrittenMap) {
	for _, added := range o.build.addedMaps() {
		final := terms.Object(added.path.In(doc.Value))
		if final.Get(added.value.Keys()[0]) == nil {
			continue
		}

		lostFrom := func(root ast.Value) (lost []string) {
			for _, key := range terms.Object(added.path.In(root)).Keys() {
				if added.value.Get(key) != nil {
					return nil
				} else if final.Get(key) == nil {
					lost = append(lost, terms.Text(key))
				}
			}

			return lost
		}

		// Only an object that has lost something is worth a replay.
		past := o.build.untraced(o.build.definitionsOf(o.build.objects[o.index].identity))
		if past == nil {
			continue
		}

		if _, defined, isDefined := past.definition(); !isDefined || lostFrom(defined.Value) == nil {
			continue
		}

		if one, isReplayed := o.build.history(o.index).across(added.step); isReplayed && lostFrom(one.after.value().Value) == nil {
			if lost := lostFrom(one.before.value().Value); lost != nil {
				found = append(found, document.OverwrittenMap{Path: added.path, Lost: lost})
			}
		}
	}

	return found
}

// copiedValues finds what an overlay's patches have kept of the sibling that they were copied from.
func (b *Build) copiedValues() (remarks []document.Document) {
	for _, s := range b.top.steps {
		for i, patch := range b.builder.patchOf(s) {
			for _, sibling := range b.builder.known {
				name := filepath.Base(sibling.dir)
				if patch.YAML == nil || !bytes.Contains(patch.YAML.Text(), []byte(name)) || sibling.dir == b.top.dir || filepath.Dir(sibling.dir) != filepath.Dir(b.top.dir) {
					continue
				}

				at := slices.IndexFunc(sibling.steps, func(other *step) bool { return other.path.String() == s.path.String() })
				if at < 0 || len(b.builder.patchOf(sibling.steps[at])) <= i {
					continue
				}

				for _, path := range keptNames(patch.Value, b.builder.patchOf(sibling.steps[at])[i].Value, filepath.Base(b.top.dir), name) {
					copied := &document.CopiedValue{Field: path.String(), Own: filepath.Base(b.top.dir), Sibling: name}
					remarks = append(remarks, document.NewRemark(document.Notes{Build: document.BuildNotes{Copied: copied}}, b.Scope, b.locateInPatch(s, patch, path, document.ValuePart)))
				}
			}
		}
	}

	return remarks
}

// keptNames returns the values in which both patches have the sibling's name, if another value shows that the copy was meant to get its own.
func keptNames(patch, original ast.Value, own, sibling string) (kept []fieldpath.Path) {
	word, isRenamed := regexp.MustCompile(`\b`+regexp.QuoteMeta(strings.ToValidUTF8(sibling, ""))+`\b`), false

	for _, path := range fieldpath.Where(original, func(_, value *ast.Term) bool { return word.MatchString(terms.Text(value)) }) {
		switch theirs, ours := terms.Text(path.In(original)), terms.Text(path.In(patch)); {
		case ours == word.ReplaceAllLiteralString(theirs, own):
			isRenamed = true
		case ours == theirs && !strings.Contains(ours, own):
			kept = append(kept, path)
		}
	}

	if !isRenamed {
		return nil
	}

	return kept
}
