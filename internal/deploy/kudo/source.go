// Package kudo is the source of KUDO operator packages. It loads them as KUDO does, and renders their templates in the sandbox.
package kudo

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/sandbox"
	"github.com/fleetvet/fleetvet/internal/deploy/templated"
	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// The files of a package, beside templates/.
const (
	operatorFile = "operator.yaml"
	paramsFile   = "params.yaml"
)

const groupPrefix = "kudo.dev/"

// Source claims packages.
type Source struct {
	Sandbox sandbox.Terms
}

// Claim implements deploy.Source.
func (s Source) Claim(_ context.Context, input deploy.Input, entries []deploy.Entry) (deploy.Claim, error) {
	layout := &templated.Layout{
		Owned:   []string{"templates", operatorFile, paramsFile},
		Matches: func(dir string) bool { return isPackage(input.Tree, dir) },
	}
	packages, rest := layout.Claim(input, entries)
	claim := deploy.Claim{Rest: rest, Annotate: annotate}

	for _, root := range packages {
		claim.Units = append(claim.Units, func(ctx context.Context, _ *cluster.Target) deploy.Batch {
			return load(ctx, input, root.Path, s.Sandbox)
		})
	}

	return claim, nil
}

// annotate recognises a params.yaml outside a package, and tells the rules about the templates of an OperatorVersion.
func annotate(doc document.Document) document.Document {
	switch {
	case doc.Class == document.Object:
		if doc.Text("kind") == "OperatorVersion" && strings.HasPrefix(doc.Text("apiVersion"), groupPrefix) {
			doc.Notes.Uses = usesInObject(doc.Value)
		}
	case doc.IsUnclaimed() && isParams(doc):
		return valuetrace.WithSpellings(doc.As(document.KudoParams))
	}

	return doc
}

// isParams is strict about a file without KUDO's apiVersion, since many tools have a params.yaml.
func isParams(doc document.Document) bool {
	keys := keysOf(doc)
	if strings.HasPrefix(doc.Text("apiVersion"), groupPrefix) {
		return slices.Contains(keys, "parameters")
	}

	parameters, _ := doc.Value.Find(ast.Ref{ast.InternedTerm("parameters")})
	_, isList := parameters.(*ast.Array)

	return isList && filepath.Base(doc.File) == paramsFile &&
		!slices.ContainsFunc(keys, func(key string) bool { return key != "parameters" && key != "groups" })
}

func isOperator(doc document.Document) bool {
	keys := keysOf(doc)

	return strings.HasPrefix(doc.Text("apiVersion"), groupPrefix) && keys != nil ||
		slices.Contains(keys, "operatorversion") && slices.Contains(keys, "plans")
}

// keysOf returns the keys of a document that is no object, in lower case, as KUDO matches them.
func keysOf(doc document.Document) []string {
	var keys []string

	if object, ok := doc.Value.(ast.Object); ok && doc.Class != document.Object {
		for _, key := range object.Keys() {
			keys = append(keys, strings.ToLower(terms.Text(key)))
		}
	}

	return keys
}

// isPackage reports whether the directory is a package, though perhaps a broken one.
func isPackage(fsys fs.FS, dir string) bool {
	if slices.ContainsFunc(document.Peek(fsys, filepath.Join(dir, operatorFile)), isOperator) {
		return true
	}

	_, err := fs.Stat(fsys, filepath.Join(dir, "templates"))

	return err == nil && slices.ContainsFunc(document.Peek(fsys, filepath.Join(dir, paramsFile)), isParams)
}
