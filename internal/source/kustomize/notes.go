package kustomize

import (
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
)

func (b *Build) withNotes(doc document.Document, _ int) document.Document {
	if !b.Substitutes {
		doc = doc.Suppress(pathsOf(variable, doc)...)
	}

	return doc
}

func (b *Build) seemsToMatch(*ast.Term) bool { return false }

func (u uses) unmatched(string) []fieldpath.Path { return nil }
