package kustomize

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// patch is a strategic merge patch, or a list of JSON Patch operations.
type patch struct {
	kind    string
	aimsAt  func(name string) bool
	content *ast.Term
	// folder is that of its kustomization.
	folder string
}

// newPatch aims a patch at the target that its kustomization gives, or else at the object of its own name.
func newPatch(doc document.Document, target *ast.Term) (patch, bool) {
	content := ast.NewTerm(doc.Value)

	if target == nil {
		own := doc.Text("metadata", "name")

		return patch{kind: doc.Text("kind"), aimsAt: func(name string) bool { return name == own }, content: content}, doc.Class == document.Object
	}

	names, err := regexp.Compile("^(?:" + cmp.Or(terms.Text(target, "name"), ".*") + ")$")
	if err != nil {
		return patch{}, false
	}

	return patch{kind: terms.Text(target, "kind"), aimsAt: names.MatchString, content: content}, true
}

// addsTo finds the fields that the resource lacks and the patch gives.
func (p patch) addsTo(resource document.Document) []fieldpath.Path {
	if !p.aimsAt(resource.Text("metadata", "name")) {
		return nil
	}

	base := ast.NewTerm(resource.Value)
	paths := addedByMerge(nil, base, p.content)

	for _, operation := range terms.Items(p.content) {
		if terms.Text(operation, "op") == "add" {
			paths = append(paths, addedAt(base, terms.Text(operation, "path"))...)
		}
	}

	return paths
}

func addedByMerge(path fieldpath.Path, base, given *ast.Term) []fieldpath.Path {
	switch {
	case terms.IsAbsent(given):
		return nil
	case terms.IsAbsent(base):
		return []fieldpath.Path{slices.Clone(path)}
	}

	var paths []fieldpath.Path

	if fields, ok := given.Value.(ast.Object); ok {
		fields.Foreach(func(key, value *ast.Term) {
			paths = append(paths, addedByMerge(append(path, key), terms.At(base, terms.Text(key)), value)...)
		})
	}

	byName := map[string]*ast.Term{}
	for _, item := range terms.Items(given) {
		byName[terms.Text(item, "name")] = item
	}

	for i, item := range terms.Items(base) {
		if name := terms.Text(item, "name"); name != "" {
			paths = append(paths, addedByMerge(append(path, ast.InternedTerm(i)), item, byName[name])...)
		}
	}

	return paths
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// addedAt follows a JSON pointer to the first field that is missing.
func addedAt(base *ast.Term, pointer string) []fieldpath.Path {
	var path fieldpath.Path

	for _, step := range strings.Split(pointer, "/")[1:] {
		key := ast.StringTerm(pointerEscapes.Replace(step))
		if index, err := strconv.Atoi(step); err == nil && terms.Items(base) != nil {
			key = ast.InternedTerm(index)
		}

		path, base = append(path, key), base.Get(key)
		if terms.IsAbsent(base) {
			return []fieldpath.Path{path}
		}
	}

	return nil
}
