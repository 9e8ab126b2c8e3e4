package kustomize

import (
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// variable matches Flux's ${NAME} and kustomize's $(NAME).
var variable = regexp.MustCompile(`\$(\{[A-Za-z_]|\([A-Za-z_])`)

func filledInLater(doc document.Document) []fieldpath.Path {
	paths := fieldpath.Where(doc.Value, func(key, value *ast.Term) bool {
		return variable.MatchString(terms.Text(key)) || variable.MatchString(terms.Text(value))
	})

	// Common labels make a selector, and the kustomization's namespace renames a Namespace.
	selector := fieldpath.Path{ast.InternedTerm("spec"), ast.InternedTerm("selector")}
	if _, err := doc.Value.Find(ast.Ref(selector)); err != nil {
		paths = append(paths, selector)
	}

	if doc.Text("kind") == "Namespace" {
		paths = append(paths, fieldpath.Path{ast.InternedTerm("metadata"), ast.InternedTerm("name")})
	}

	return paths
}

// quoteWords does as kustomize does: yes, no, on and off become text, also where a boolean was meant.
func quoteWords(doc document.Document) ast.Value {
	words := map[string]string{}

	for _, scalar := range doc.Notes.Respelled {
		if slices.Contains([]string{"y", "yes", "on", "n", "no", "off"}, strings.ToLower(scalar.Text)) {
			words[scalar.Path.Term().String()] = scalar.Text
		}
	}

	if len(words) == 0 {
		return doc.Value
	}

	return withWords(nil, ast.NewTerm(doc.Value), words).Value
}

func withWords(path fieldpath.Path, term *ast.Term, words map[string]string) *ast.Term {
	switch value := term.Value.(type) {
	case ast.Boolean:
		if word, found := words[path.Term().String()]; found {
			return ast.StringTerm(word)
		}
	case ast.Object:
		fields := ast.NewObjectWithCapacity(value.Len())
		value.Foreach(func(key, child *ast.Term) { fields.Insert(key, withWords(append(path, key), child, words)) })

		return ast.NewTerm(fields)
	case *ast.Array:
		list := make([]*ast.Term, value.Len())
		for i := range list {
			list[i] = withWords(append(path, ast.InternedTerm(i)), value.Elem(i), words)
		}

		return ast.ArrayTerm(list...)
	}

	return term
}

// ownAnnotations finds those that are no text, since kustomize puts them in quotes.
func ownAnnotations(doc document.Document) []fieldpath.Path {
	var paths []fieldpath.Path

	annotations := fieldpath.Path{ast.InternedTerm("metadata"), ast.InternedTerm("annotations")}

	terms.Object(ast.NewTerm(doc.Value), "metadata", "annotations").Foreach(func(key, value *ast.Term) {
		switch value.Value.(type) {
		case ast.Boolean, ast.Number:
			paths = append(paths, append(slices.Clone(annotations), key))
		}
	})

	return paths
}

// deletedKeys finds the keys that a patch sets to null, so that they never reach the cluster.
func deletedKeys(doc document.Document) []fieldpath.Path {
	return fieldpath.Where(doc.Value, func(key, value *ast.Term) bool { return terms.Text(key) != "" && terms.IsAbsent(value) })
}
