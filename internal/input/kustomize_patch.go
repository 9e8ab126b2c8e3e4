package input

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/manifest"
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
func newPatch(doc *manifest.Document, target *ast.Term) (patch, bool) {
	content := ast.NewTerm(doc.Value)

	if target == nil {
		own := doc.String("metadata", "name")

		return patch{kind: doc.String("kind"), aimsAt: func(name string) bool { return name == own }, content: content}, doc.Role == manifest.RoleObject
	}

	names, err := regexp.Compile("^(?:" + cmp.Or(textOf(child(target, "name")), ".*") + ")$")
	if err != nil {
		return patch{}, false
	}

	return patch{kind: textOf(child(target, "kind")), aimsAt: names.MatchString, content: content}, true
}

// addsTo finds the fields that the resource lacks and the patch gives.
func (p patch) addsTo(resource *manifest.Document) []manifest.Path {
	if !p.aimsAt(resource.String("metadata", "name")) {
		return nil
	}

	base := ast.NewTerm(resource.Value)
	paths := addedByMerge(nil, base, p.content)

	for _, operation := range items(p.content) {
		if textOf(child(operation, "op")) == "add" {
			paths = append(paths, addedAt(base, textOf(child(operation, "path")))...)
		}
	}

	return paths
}

func addedByMerge(path manifest.Path, base, given *ast.Term) []manifest.Path {
	switch {
	case isAbsent(given):
		return nil
	case isAbsent(base):
		return []manifest.Path{slices.Clone(path)}
	}

	var paths []manifest.Path

	if fields, ok := given.Value.(ast.Object); ok {
		fields.Foreach(func(key, value *ast.Term) {
			paths = append(paths, addedByMerge(append(path, key), child(base, textOf(key)), value)...)
		})
	}

	byName := map[string]*ast.Term{}
	for _, item := range items(given) {
		byName[textOf(child(item, "name"))] = item
	}

	for i, item := range items(base) {
		if name := textOf(child(item, "name")); name != "" {
			paths = append(paths, addedByMerge(append(path, ast.InternedTerm(i)), item, byName[name])...)
		}
	}

	return paths
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// addedAt follows a JSON pointer to the first field that is missing.
func addedAt(base *ast.Term, pointer string) []manifest.Path {
	var path manifest.Path

	for _, step := range strings.Split(pointer, "/")[1:] {
		key := ast.StringTerm(pointerEscapes.Replace(step))
		if index, err := strconv.Atoi(step); err == nil && items(base) != nil {
			key = ast.InternedTerm(index)
		}

		path, base = append(path, key), base.Get(key)
		if isAbsent(base) {
			return []manifest.Path{path}
		}
	}

	return nil
}
