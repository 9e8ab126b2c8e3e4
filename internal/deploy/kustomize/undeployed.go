package kustomize

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// conventions are what Flux and Argo CD do to the objects that they deploy from a repository.
// An overlay or a file that is switched off for now was written to rely on the same.
type conventions struct {
	// supplied holds, by kind, the fields that a patch gives to objects of any name.
	supplied map[string][]fieldpath.Path
	// substituted holds the files in which variables are filled in.
	substituted map[string]bool
	// deployed holds the files that the tools read.
	deployed map[string]bool
}

// Declare says that a tool deploys a directory, whether or not this run builds it. Calls to it must not overlap.
func (b *Builder) Declare(request Request) {
	c := &b.conventions
	if c.supplied == nil {
		c.supplied, c.substituted, c.deployed = map[string][]fieldpath.Path{}, map[string]bool{}, map[string]bool{}
	}

	top := b.layerFor(request)
	for _, file := range b.filesBelow(top) {
		c.deployed[file] = true
	}

	for _, s := range b.stepsBelow(top) {
		for _, file := range s.files {
			c.substituted[file] = c.substituted[file] || request.Substitutes
		}

		if !s.isPatch() {
			continue
		}

		kind := terms.Text(s.term(), "target", "kind")
		if kind == "" || terms.Text(s.term(), "target", "name") != "" {
			continue
		}

		for _, patch := range b.patchOf(s) {
			for _, path := range fieldsOf(patch) {
				if !slices.ContainsFunc(c.supplied[kind], func(other fieldpath.Path) bool { return fieldpath.Compare(path, other) == 0 }) {
					c.supplied[kind] = append(c.supplied[kind], path)
				}
			}
		}
	}
}

// fieldsOf returns the paths that a patch of either form writes.
func fieldsOf(patch document.Document) []fieldpath.Path {
	operations := terms.Items(ast.NewTerm(patch.Value))
	if operations == nil {
		return fieldpath.Where(patch.Value, func(_, value *ast.Term) bool { return !terms.IsAbsent(value) })
	}

	var paths []fieldpath.Path

	for _, operation := range operations {
		if terms.At(operation, "value") != nil {
			paths = append(paths, fieldpath.New(strings.Split(terms.Text(operation, "path"), "/")[1:]...))
		}
	}

	return paths
}

// withSupplied lets an object that nothing deploys lack the fields that the deployed ones of its kind are given.
func (c conventions) withSupplied(doc document.Document) document.Document {
	if doc.Cluster != "" || doc.Class != document.Object || doc.Stage != document.Authored && doc.Stage != document.Built {
		return doc
	}

	for _, path := range c.supplied[doc.Text("kind")] {
		if len(path) > 1 && valueAt(doc, path) == nil && valueAt(doc, path[:len(path)-1]) != nil {
			doc = withUnknown(doc, path, "")
		}
	}

	return doc
}

// withUnknown drops the findings at a path. If there are any, the driver counts the document as not fully checked.
func withUnknown(doc document.Document, path fieldpath.Path, text string) document.Document {
	doc.Notes.Placeholders = append(slices.Clip(doc.Notes.Placeholders), document.Placeholder{Path: path, Text: text})

	return doc.Suppress(path)
}

// isSubstituted reports whether nothing deploys this build, and the object's file has its variables filled in by one that is deployed.
func (b *Build) isSubstituted(id identity) bool {
	return !b.isDeployed && slices.ContainsFunc(b.definitionsOf(id), func(one definition) bool {
		return len(one.step.files) > 0 && b.builder.conventions.substituted[one.step.files[0]]
	})
}

// isScaffold reports whether a file lies among templates, of which Flux and Argo CD deploy nothing.
func (b *Builder) isScaffold(file string) bool {
	return b.names.scaffolds[file] && !b.conventions.deployed[file]
}
