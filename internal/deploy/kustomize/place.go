package kustomize

import (
	"cmp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// read returns the documents of a file as it is written.
func (b *Builder) read(file string) []document.Document {
	return b.written.get(file, func() []document.Document { return document.Peek(b.Input.Tree, file) })
}

// locateIn finds a path in one of the documents of a file.
func (b *Build) locateIn(file string, doc document.Document, path fieldpath.Path, part document.Part) finding.Location {
	at := document.Written{}.Locate(doc, path, part)[0]
	at.File = b.builder.Input.Name(file)

	return at
}

// locateStep finds a step, or a part of it, where it is written.
func (b *Build) locateStep(s *step, below fieldpath.Path) finding.Location {
	if s.locate != nil {
		return s.locate(below)
	}

	docs := b.builder.read(s.owner.file)
	if len(docs) == 0 && s.owner.isEdited {
		return b.At
	}

	if len(docs) == 0 {
		return finding.Location{File: b.builder.Input.Name(s.owner.file)}
	}

	// kustomize ignores the case of keys.
	path, value := slices.Concat(s.path, below), ast.NewTerm(docs[0].Value)

	for i := 0; i < len(path) && value != nil; i++ {
		for _, key := range terms.Object(value).Keys() {
			if value.Get(path[i]) == nil && strings.EqualFold(key.String(), path[i].String()) {
				path[i] = key
			}
		}

		value = value.Get(path[i])
	}

	return b.locateIn(s.owner.file, docs[0], path, document.ValuePart)
}

// patchOf returns the documents of a step's patch: strategic merge patches, or one list of operations.
func (b *Builder) patchOf(s *step) []document.Document {
	switch {
	case !s.isPatch():
		return nil
	case len(s.files) > 0:
		return b.read(s.files[0])
	default:
		return b.inline.get(s.inline, func() []document.Document { return document.Read("", []byte(s.inline)) })
	}
}

// locateInPatch finds a path in a patch, which may be text inside the step.
func (b *Build) locateInPatch(s *step, patch document.Document, path fieldpath.Path, part document.Part) finding.Location {
	if len(s.files) > 0 {
		return b.locateIn(s.files[0], patch, path, part)
	}

	var below fieldpath.Path
	if !s.is("patchesStrategicMerge") {
		below = fieldpath.New("patch")
	}

	return deploy.InString(b.builder.Input.Tree, b.locateStep(s, below), document.Written{}.Locate(patch, path, part)[0])
}

// locateReplacement finds the entry of fieldPaths that best fits a field of an object, in the step or in the file that it names.
func (b *Build) locateReplacement(s *step, target identity, field fieldpath.Path) finding.Location {
	root, locate := s.term(), func(path fieldpath.Path) finding.Location { return b.locateStep(s, path) }

	if len(s.files) > 0 && len(b.builder.read(s.files[0])) > 0 {
		doc := b.builder.read(s.files[0])[0]
		root, locate = ast.NewTerm(doc.Value), func(path fieldpath.Path) finding.Location {
			return b.locateIn(s.files[0], doc, path, document.ValuePart)
		}
	}

	var (
		best fieldpath.Path
		top  int
	)

	fieldpath.Walk(root.Value, func(path fieldpath.Path, entry *ast.Term) {
		if len(path) < 3 || terms.Text(path[len(path)-2]) != "fieldPaths" {
			return
		}

		// kustomize writes an item of a list as [name=a] or as its index, so only the keys are compared.
		written, score := terms.Text(entry), 0

		for i := range field {
			if key, isKey := field.KeyAt(i); isKey && strings.Contains(written, key) {
				score += 2 * (i + 1)
			}
		}

		switch selector := terms.At(path[:len(path)-2].In(root.Value), "select"); {
		case cmp.Or(terms.Text(selector, "kind"), target.Kind) != target.Kind:
			return
		case strings.Contains(target.Name, terms.Text(selector, "name")):
			score++
		}

		if score > top {
			best, top = slices.Clone(path), score
		}
	})

	return locate(best)
}
