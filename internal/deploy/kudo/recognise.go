// Package kudo loads operator packages as KUDO does, and renders their templates in the sandbox.
package kudo

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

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

// Owned are the names, directly inside a package, that are checked by rendering it.
var Owned = []string{"templates", operatorFile, paramsFile}

// Recognise knows a params.yaml outside a package, and tells the rules about the templates of an OperatorVersion.
func Recognise(doc document.Document) document.Document {
	switch {
	case doc.Class == document.Object:
		if doc.Kind() == "OperatorVersion" && strings.HasPrefix(doc.Text("apiVersion"), groupPrefix) {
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

// IsPackage reports whether the directory is a package, though perhaps a broken one.
func IsPackage(fsys fs.FS, dir string) bool {
	if slices.ContainsFunc(document.Peek(fsys, filepath.Join(dir, operatorFile)), isOperator) {
		return true
	}

	_, err := fs.Stat(fsys, filepath.Join(dir, "templates"))

	return err == nil && slices.ContainsFunc(document.Peek(fsys, filepath.Join(dir, paramsFile)), isParams)
}
