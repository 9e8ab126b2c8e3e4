package discover

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/terms"
)

var (
	// patchName wants the word at either end, since a game or a node is patched too, as by os-patch-job.yaml.
	patchName  = regexp.MustCompile(`(?i)^patch(es)?[-_.]|[-_.]patch(es)?\.\w+$`)
	forKubeadm = regexp.MustCompile(`^(kube-(apiserver|controller-manager|scheduler)|etcd|corednsdeployment)`)
)

// isNearKustomization reports whether a directory has one, or lies just below one.
func (g *graph) isNearKustomization(dir string) bool {
	return g.uses.IsInUse() && (g.Builder.HasKustomization(dir) || g.Builder.HasKustomization(filepath.Dir(dir)))
}

// patchesAbove returns the nearest directory of that name, or "".
func patchesAbove(realPath string) string {
	if at := strings.LastIndex(filepath.ToSlash(realPath), "/patches/"); at >= 0 {
		return realPath[:at+len("/patches")]
	}

	return ""
}

func isNamedAsPatch(g *graph, doc document.Document, realPath string) bool {
	name := filepath.Base(realPath)
	if dir := patchesAbove(realPath); dir != "" {
		return g.isNearKustomization(dir) || forKubeadm.MatchString(name) || doc.Name()+doc.Text("metadata", "generateName") == ""
	}

	return g.uses.IsInUse() && patchName.MatchString(name) && g.isNearKustomization(filepath.Dir(realPath))
}

// isShapedAsPatch also recognises those that a script adds with "kustomize edit", as in the Operator SDK's scaffold.
func isShapedAsPatch(g *graph, doc document.Document, realPath string) bool {
	spec := terms.At(ast.NewTerm(doc.Value), "spec")

	return doc.Text("$patch") != "" || slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet"}, doc.Kind()) &&
		terms.At(spec, "template", "spec") != nil && terms.At(spec, "selector") == nil && terms.At(spec, "template", "metadata", "labels") == nil &&
		g.isNearKustomization(filepath.Dir(realPath))
}

// restatesResource wants the listed object at or above the file's directory, or in a kustomization just above it.
func restatesResource(g *graph, doc document.Document, realPath string) bool {
	if !g.uses.IsInUse() || g.uses.IsSwitchedOff(realPath) {
		return g.uses.IsSwitchedOff(realPath)
	}

	dir := filepath.Dir(realPath)

	return doc.Name() != "" && slices.ContainsFunc(g.uses.Defining(doc.Kind(), doc.Name()), func(resource string) bool {
		return patchesAbove(realPath) != "" || files.IsWithin(filepath.Dir(resource), realPath) ||
			slices.Contains(g.Builder.Files(dir), resource) || slices.Contains(g.Builder.Files(filepath.Dir(dir)), resource)
	})
}

// patchedFields is for an overlay or a file that is switched off for now, and was written to rely on the same patches as the rest.
func patchedFields(g *graph, doc document.Document) []fieldpath.Path {
	return slices.DeleteFunc(slices.Clone(g.patched[doc.Kind()]), func(path fieldpath.Path) bool {
		return len(path) < 2 || path.In(doc.Value) != nil || path[:len(path)-1].In(doc.Value) == nil
	})
}
