package input

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/manifest"
)

var kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// kustomized knows which files a kustomization names, and as what. It is filled
// while the paths are walked, and only read once units are loaded.
type kustomized struct {
	patches, resources map[string]bool
	folders            map[string]bool // those already searched
}

func newKustomized() kustomized {
	return kustomized{patches: map[string]bool{}, resources: map[string]bool{}, folders: map[string]bool{}}
}

// assertion matches the files in which KUDO's test harness, kuttl, is told what to expect of an object.
var assertion = regexp.MustCompile(`^[0-9]+-(assert|errors)(-.*)?\.ya?ml$`)

// mark tells the rules that a patch or an assertion is only a part of an
// object, and which places of a resource are filled in on its way to the cluster.
func (k kustomized) mark(doc *manifest.Document, realPath string) {
	if k.patches[realPath] || assertion.MatchString(filepath.Base(realPath)) {
		doc.Annotate("partial", ast.InternedTerm(true))
	}

	if k.patches[realPath] || k.resources[realPath] {
		if paths := filledInLater(doc); len(paths) > 0 {
			doc.Annotate("explained", ast.SetTerm(paths...))
		}
	}
}

// variable matches Flux's ${NAME} and kustomize's $(NAME).
var variable = regexp.MustCompile(`\$(\{[A-Za-z_]|\([A-Za-z_])`)

func filledInLater(doc *manifest.Document) []*ast.Term {
	var (
		paths []*ast.Term
		visit func(path manifest.Path, term *ast.Term)
	)

	visit = func(path manifest.Path, term *ast.Term) {
		switch value := term.Value.(type) {
		case ast.String:
			if variable.MatchString(string(value)) {
				paths = append(paths, path.Term())
			}
		case ast.Object:
			value.Foreach(func(key, child *ast.Term) {
				visit(append(path, key), key)
				visit(append(path, key), child)
			})
		case *ast.Array:
			for i := range value.Len() {
				visit(append(path, ast.InternedTerm(i)), value.Elem(i))
			}
		}
	}
	visit(nil, ast.NewTerm(doc.Value))

	// Common labels make a selector, and the kustomization's namespace renames a Namespace.
	selector := ast.Ref{ast.InternedTerm("spec"), ast.InternedTerm("selector")}
	if _, err := doc.Value.Find(selector); err != nil {
		paths = append(paths, ast.ArrayTerm(selector...))
	}

	if doc.String("kind") == "Namespace" {
		paths = append(paths, ast.ArrayTerm(ast.InternedTerm("metadata"), ast.InternedTerm("name")))
	}

	return paths
}

// readAbove serves a file that is named on its own, as a pre-commit hook does.
func (k kustomized) readAbove(realPath string) {
	for dir := filepath.Dir(realPath); !k.folders[dir]; dir = filepath.Dir(dir) {
		k.read(dir)
	}
}

func (k kustomized) read(dir string) {
	if k.folders[dir] {
		return
	}

	k.folders[dir] = true

	for _, name := range kustomizationNames {
		// One that cannot be read is reported when it is checked itself.
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || !info.Mode().IsRegular() {
			continue
		}

		data, _ := manifest.ReadFile(filepath.Join(dir, name), manifest.MaxFileSize)
		for _, doc := range manifest.Read(name, data) {
			enter(k.patches, dir, slices.Concat(listed(doc, "patches"), listed(doc, "patchesStrategicMerge"), listed(doc, "patchesJson6902")))
			enter(k.resources, dir, listed(doc, "resources"))
		}
	}
}

func enter(files map[string]bool, dir string, names []string) {
	for _, name := range names {
		if realPath, err := filepath.EvalSymlinks(filepath.Join(dir, name)); err == nil {
			files[realPath] = true
		}
	}
}

// listed returns the file names under a key, each given bare or as {path: NAME}.
func listed(kustomization *manifest.Document, key string) []string {
	entries, _ := kustomization.Value.Find(ast.Ref{ast.InternedTerm(key)})

	list, ok := entries.(*ast.Array)
	if !ok {
		return nil
	}

	var names []string

	list.Foreach(func(entry *ast.Term) {
		if path := entry.Get(ast.InternedTerm("path")); path != nil {
			entry = path
		}

		if name, ok := entry.Value.(ast.String); ok {
			names = append(names, string(name))
		}
	})

	return names
}
