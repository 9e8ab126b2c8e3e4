package kustomize

import (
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
	return b.written.get(file, func() []document.Document { return document.Peek(b.input.Tree, file) })
}

// locate finds a path in a document that several builds may share.
func (b *Builder) locate(doc document.Document, path fieldpath.Path, part document.Part) finding.Location {
	b.reading.Lock()
	defer b.reading.Unlock()

	return document.Written{}.Locate(doc, path, part)[0]
}

// locateIn finds a path in one of the documents of a file.
func (b *Build) locateIn(file string, doc document.Document, path fieldpath.Path, part document.Part) finding.Location {
	at := b.builder.locate(doc, path, part)
	at.File, at.Incidental = b.builder.names.of(file), b.isIncidental(file)

	return at
}

// isIncidental reports whether a file is read only because the build also uses one that the user named.
func (b *Build) isIncidental(file string) bool {
	return !b.builder.IsAsked(file) && (!b.isWholeAsked || b.builder.input.Ignores(b.builder.names.of(file)))
}

// locateStep finds a step, or a part of it, where it is written.
func (b *Build) locateStep(s *step, below fieldpath.Path) finding.Location {
	if s.locate != nil {
		b.locating.Lock()
		defer b.locating.Unlock()

		return s.locate(below)
	}

	docs := b.builder.read(s.owner.file)
	if len(docs) == 0 && s.owner.isEdited {
		return b.At
	}

	if len(docs) == 0 {
		return finding.Location{File: b.builder.names.of(s.owner.file), Incidental: b.isIncidental(s.owner.file)}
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

	return deploy.InString(b.builder.input.Tree, b.locateStep(s, below), b.builder.locate(patch, path, part))
}
