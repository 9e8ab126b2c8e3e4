// Package kustomize tells the rules what kustomize will do to the files that it reads.
package kustomize

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/source"
	"github.com/fleetvet/fleetvet/internal/terms"
)

var kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// kustomized knows which files a kustomization names, and as what. It is filled
// while the paths are walked, and only read once units are loaded.
type kustomized struct {
	tree               files.Tree
	patches, resources map[string]bool
	// folders holds those already searched: nil for one without a kustomization.
	folders map[string]*kustomization
	// byKind holds what the patches say, under the kind that they are aimed at; "" is any.
	byKind map[string][]patch
}

// kustomization is what one takes in, by real path.
type kustomization struct {
	files, bases []string
	isComponent  bool
}

// Source claims no file. It tells the rules which ones are patches and resources.
type Source struct{}

// Claim implements source.Source.
func (Source) Claim(_ context.Context, input source.Input, entries []source.Entry) (source.Claim, error) {
	k := kustomized{
		tree: input.Tree, patches: map[string]bool{}, resources: map[string]bool{},
		folders: map[string]*kustomization{}, byKind: map[string][]patch{},
	}

	for _, entry := range entries {
		if entry.Named && !entry.IsStream {
			k.readAbove(entry.Real)
		}

		if entry.IsDir && !input.Ignores(entry.Path) {
			k.read(entry.Real)
		}
	}

	rest, realPaths := slices.Clone(entries), map[string]string{}

	for i, entry := range rest {
		rest[i].Listed = k.lists(entry.Real) || slices.Contains(kustomizationNames, filepath.Base(entry.Path))

		if rest[i].Listed || k.isPatch(entry.Real) || assertion.MatchString(filepath.Base(entry.Real)) {
			realPaths[entry.Path] = entry.Real
		}
	}

	return source.Claim{Rest: rest, Annotate: func(doc document.Document) document.Document {
		if strings.HasPrefix(doc.Text("apiVersion"), "kustomize.config.k8s.io/") ||
			doc.Class != document.Object && slices.Contains(kustomizationNames, filepath.Base(doc.File)) {
			doc = doc.As(document.Kustomization)
		}

		if realPath, known := realPaths[doc.File]; known {
			return k.mark(doc, realPath)
		}

		return doc
	}}, nil
}

var (
	// assertion matches the files in which KUDO's test harness, kuttl, is told what to expect of an object.
	assertion = regexp.MustCompile(`^[0-9]+-(assert|errors)(-.*)?\.ya?ml$`)

	hasWordPatch = regexp.MustCompile(`(?i)(^|[-_.])patch(es)?[-_.]`)
	forKubeadm   = regexp.MustCompile(`^(kube-(apiserver|controller-manager|scheduler)|etcd|corednsdeployment)`)
)

func (k kustomized) lists(realPath string) bool {
	return k.patches[realPath] || k.resources[realPath]
}

// isPatch also goes by the name: kubeadm's patches, and those that kubebuilder comments out, are in no list.
// "patch" in a file name counts only beside a kustomization, since games use the word too.
func (k kustomized) isPatch(realPath string) bool {
	if k.lists(realPath) {
		return k.patches[realPath]
	}

	dir, name := filepath.Dir(realPath), filepath.Base(realPath)

	if filepath.Base(dir) == "patches" {
		return k.folders[dir] != nil || k.folders[filepath.Dir(dir)] != nil || forKubeadm.MatchString(name)
	}

	return k.folders[dir] != nil && hasWordPatch.MatchString(name)
}

// mark tells the rules that a patch or an assertion is only a part of an
// object, and which places of a resource change on its way to the cluster.
func (k kustomized) mark(doc document.Document, realPath string) document.Document {
	isPatch := k.isPatch(realPath)
	if isPatch || assertion.MatchString(filepath.Base(realPath)) {
		doc.Stage = document.Partial
	}

	if !isPatch && !k.resources[realPath] {
		return doc
	}

	doc.Notes.Kustomized, doc.Value = true, quoteWords(doc)

	paths := slices.Concat(filledInLater(doc), ownAnnotations(doc))
	if isPatch {
		paths = append(paths, deletedKeys(doc)...)
	} else {
		for _, patch := range slices.Concat(k.byKind[doc.Text("kind")], k.byKind[""]) {
			if added := patch.addsTo(doc); len(added) > 0 && k.reaches(patch.folder, realPath, map[string]bool{}) {
				paths = append(paths, added...)
			}
		}
	}

	return doc.Suppress(paths...)
}

// reaches reports whether the kustomization in a folder may take in the file. A component goes into any.
func (k kustomized) reaches(folder, realPath string, visited map[string]bool) bool {
	own, searched := k.folders[folder]
	if own == nil {
		return !searched
	}

	visited[folder] = true

	return own.isComponent || slices.Contains(own.files, realPath) || slices.ContainsFunc(own.bases, func(base string) bool {
		return !visited[base] && k.reaches(base, realPath, visited)
	})
}

// readAbove serves a file that is named on its own, as a pre-commit hook does.
func (k kustomized) readAbove(realPath string) {
	for dir := filepath.Dir(realPath); k.read(dir); {
		dir = filepath.Dir(dir)
	}
}

// read reports whether the folder is new.
func (k kustomized) read(dir string) bool {
	if _, searched := k.folders[dir]; searched {
		return false
	}

	k.folders[dir] = nil

	for _, name := range kustomizationNames {
		for _, doc := range document.Peek(k.tree, filepath.Join(dir, name)) {
			k.folders[dir] = cmp.Or(k.folders[dir], &kustomization{})
			k.folders[dir].isComponent = doc.Text("kind") == "Component"

			for _, entry := range slices.Concat(listed(doc, "patches"), listed(doc, "patchesStrategicMerge"), listed(doc, "patchesJson6902")) {
				k.readPatch(dir, entry)
			}

			for _, entry := range slices.Concat(listed(doc, "resources"), listed(doc, "bases")) {
				k.readResource(dir, terms.Text(entry))
			}
		}
	}

	return true
}

func (k kustomized) readResource(dir, name string) {
	realPath, err := k.tree.Resolve(filepath.Join(dir, name))
	if err != nil {
		return
	}

	own := k.folders[dir]
	if info, err := k.tree.Stat(realPath); err == nil && info.IsDir() {
		own.bases = append(own.bases, realPath)
	} else {
		k.resources[realPath], own.files = true, append(own.files, realPath)
	}
}

// readPatch takes a file name or a patch's text, given bare or as {path: NAME} or {patch: TEXT}.
func (k kustomized) readPatch(dir string, entry *ast.Term) {
	var docs []document.Document

	name := terms.Text(entry) + terms.Text(entry, "path")
	if realPath, err := k.tree.Resolve(filepath.Join(dir, name)); name != "" && err == nil {
		k.patches[realPath], docs = true, document.Peek(k.tree, realPath)
	} else {
		docs = document.Read(dir, []byte(terms.Text(entry)+terms.Text(entry, "patch")))
	}

	for _, doc := range docs {
		if patch, ok := newPatch(doc, terms.At(entry, "target")); ok {
			patch.folder = dir
			k.byKind[patch.kind] = append(k.byKind[patch.kind], patch)
		}
	}
}

func listed(doc document.Document, key string) []*ast.Term {
	return terms.Items(ast.NewTerm(doc.Value), key)
}
