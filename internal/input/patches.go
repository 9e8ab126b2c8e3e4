package input

import (
	"os"
	"path/filepath"
	"regexp"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/manifest"
)

var kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// patches knows which files a kustomization names as patches. It is filled
// while the paths are walked, and only read once units are loaded.
type patches struct {
	files   map[string]bool
	folders map[string]bool // those already searched
}

func newPatches() patches { return patches{files: map[string]bool{}, folders: map[string]bool{}} }

// assertion matches the files in which KUDO's test harness, kuttl, is told what to expect of an object.
var assertion = regexp.MustCompile(`^[0-9]+-(assert|errors)(-.*)?\.ya?ml$`)

// mark tells the rules that a patch or an assertion is only a part of an object.
func (p patches) mark(doc *manifest.Document, realPath string) {
	if p.files[realPath] || assertion.MatchString(filepath.Base(realPath)) {
		doc.Annotate("partial", ast.InternedTerm(true))
	}
}

// readAbove serves a patch that is named on its own, as a pre-commit hook does.
func (p patches) readAbove(realPath string) {
	for dir := filepath.Dir(realPath); !p.folders[dir]; dir = filepath.Dir(dir) {
		p.read(dir)
	}
}

func (p patches) read(dir string) {
	if p.folders[dir] {
		return
	}

	p.folders[dir] = true

	for _, name := range kustomizationNames {
		// One that cannot be read is reported when it is checked itself.
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || !info.Mode().IsRegular() {
			continue
		}

		data, _ := os.ReadFile(filepath.Join(dir, name))
		for _, doc := range manifest.Read(name, data) {
			for _, patch := range patchNames(ast.NewTerm(doc.Value)) {
				if realPath, err := filepath.EvalSymlinks(filepath.Join(dir, patch)); err == nil {
					p.files[realPath] = true
				}
			}
		}
	}
}

func patchNames(kustomization *ast.Term) []string {
	var names []string

	for _, key := range []string{"patches", "patchesStrategicMerge", "patchesJson6902"} {
		entries := kustomization.Get(ast.InternedTerm(key))
		if entries == nil {
			continue
		}

		if list, ok := entries.Value.(*ast.Array); ok {
			list.Foreach(func(entry *ast.Term) {
				if path := entry.Get(ast.InternedTerm("path")); path != nil {
					entry = path
				}

				if name, ok := entry.Value.(ast.String); ok {
					names = append(names, string(name))
				}
			})
		}
	}

	return names
}
