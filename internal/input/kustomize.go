package input

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/manifest"
	"github.com/fleetvet/fleetvet/internal/terms"
)

var kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// kustomized knows which files a kustomization names, and as what. It is filled
// while the paths are walked, and only read once units are loaded.
type kustomized struct {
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

func newKustomized() kustomized {
	return kustomized{patches: map[string]bool{}, resources: map[string]bool{}, folders: map[string]*kustomization{}, byKind: map[string][]patch{}}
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
// Away from a kustomization, the word more likely names a release of a game.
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
func (k kustomized) mark(doc *manifest.Document, realPath string) {
	isPatch := k.isPatch(realPath)
	if isPatch || assertion.MatchString(filepath.Base(realPath)) {
		doc.Annotate("partial", ast.InternedTerm(true))
	}

	if !isPatch && !k.resources[realPath] {
		return
	}

	doc.Annotate("kustomized", ast.InternedTerm(true))
	quoteWords(doc)

	paths := slices.Concat(filledInLater(doc), ownAnnotations(doc))
	if isPatch {
		paths = append(paths, deletedKeys(doc)...)
	} else {
		for _, patch := range slices.Concat(k.byKind[doc.String("kind")], k.byKind[""]) {
			if added := patch.addsTo(doc); len(added) > 0 && k.reaches(patch.folder, realPath, map[string]bool{}) {
				paths = append(paths, added...)
			}
		}
	}

	explain(doc, paths)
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
		for _, doc := range manifest.Peek(filepath.Join(dir, name)) {
			k.folders[dir] = cmp.Or(k.folders[dir], &kustomization{})
			k.folders[dir].isComponent = doc.String("kind") == "Component"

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
	realPath, err := filepath.EvalSymlinks(filepath.Join(dir, name))
	if err != nil {
		return
	}

	own := k.folders[dir]
	if info, err := os.Stat(realPath); err == nil && info.IsDir() {
		own.bases = append(own.bases, realPath)
	} else {
		k.resources[realPath], own.files = true, append(own.files, realPath)
	}
}

// readPatch takes a file name or a patch's text, given bare or as {path: NAME} or {patch: TEXT}.
func (k kustomized) readPatch(dir string, entry *ast.Term) {
	var docs []*manifest.Document

	name := terms.Text(entry) + terms.Text(entry, "path")
	if realPath, err := filepath.EvalSymlinks(filepath.Join(dir, name)); name != "" && err == nil {
		k.patches[realPath], docs = true, manifest.Peek(realPath)
	} else {
		docs = manifest.Read(dir, []byte(terms.Text(entry)+terms.Text(entry, "patch")))
	}

	for _, doc := range docs {
		if patch, ok := newPatch(doc, terms.At(entry, "target")); ok {
			patch.folder = dir
			k.byKind[patch.kind] = append(k.byKind[patch.kind], patch)
		}
	}
}

func listed(doc *manifest.Document, key string) []*ast.Term {
	return terms.Items(ast.NewTerm(doc.Value), key)
}
