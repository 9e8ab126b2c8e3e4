package kustomize

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/terms"
)

var (
	// assertion matches the files in which KUDO's test harness, kuttl, is told what to expect of an object.
	assertion = regexp.MustCompile(`^[0-9]+-(assert|errors)(-.*)?\.ya?ml$`)

	hasWordPatch = regexp.MustCompile(`(?i)(^|[-_.])patch(es)?[-_.]`)
	forKubeadm   = regexp.MustCompile(`^(kube-(apiserver|controller-manager|scheduler)|etcd|corednsdeployment)`)
)

// isNamedAsPatch recognises kubeadm's patches, and others that are in no list.
// "patch" in a file name counts only in or just below a kustomization's directory, since games use the word too.
func (u uses) isNamedAsPatch(realPath string) bool {
	dir, name := filepath.Dir(realPath), filepath.Base(realPath)

	if filepath.Base(dir) == "patches" {
		return u.isNearKustomization(dir) || forKubeadm.MatchString(name)
	}

	return strings.Contains(strings.ToLower(name), "patch") && hasWordPatch.MatchString(name) && u.isNearKustomization(dir)
}

func (u uses) isNearKustomization(dir string) bool {
	return u.builder.layer(dir) != nil || u.builder.layer(filepath.Dir(dir)) != nil
}

// isShapedAsPatch recognises the patches that a script adds with "kustomize edit", as in the Operator SDK's scaffold:
// a workload in or just below a kustomization's directory, with a Pod's spec but neither a selector nor labels to select.
func (u uses) isShapedAsPatch(doc document.Document, realPath string) bool {
	spec, dir := terms.At(ast.NewTerm(doc.Value), "spec"), filepath.Dir(realPath)

	return slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet"}, doc.Text("kind")) &&
		terms.At(spec, "template", "spec") != nil && terms.At(spec, "selector") == nil && terms.At(spec, "template", "metadata", "labels") == nil &&
		u.isNearKustomization(dir)
}

// restatesResource recognises a patch that is in no list. It has the kind and the name of an object that is
// listed, and lies at or below that object's directory, or in or just below that of a kustomization that includes it.
func (u uses) restatesResource(doc document.Document, realPath string) bool {
	var resources []string

	for i, dir := range files.Above(realPath) {
		if resources = append(resources, u.resourcesIn[dir]...); i < 2 {
			resources = append(resources, u.builder.Files(dir)...)
		}
	}

	return u.definesObject(resources, doc)
}

// isAmongPatches recognises a patch at any depth below a directory of them. Games use
// the word too, so it must lie near a kustomization, have no name, or restate an object of any build.
func (u uses) isAmongPatches(doc document.Document, realPath string) bool {
	dirs := files.Above(realPath)

	at := slices.IndexFunc(dirs, func(dir string) bool { return filepath.Base(dir) == "patches" })
	if at < 0 || len(u.roles) == 0 {
		return false
	}

	return u.isNearKustomization(dirs[at]) || doc.Text("metadata", "name")+doc.Text("metadata", "generateName") == "" ||
		u.definesObject(slices.Collect(maps.Keys(u.roles)), doc)
}

// definesObject reports whether a resource among the files has the kind and the name of a document.
func (u uses) definesObject(resources []string, doc document.Document) bool {
	return slices.ContainsFunc(resources, func(file string) bool {
		return u.roles[file] == resourceFile && slices.ContainsFunc(u.builder.inventory(file).objects, func(id identity) bool {
			return id.Name != "" && id.Kind == doc.Text("kind") && id.Name == doc.Text("metadata", "name")
		})
	})
}

// seemsPartial reports whether a file that no kustomization lists was written to be a part of a build.
func (u uses) seemsPartial(doc document.Document, realPath string) bool {
	hasDirective := doc.Text("$patch") != ""

	return filepath.IsAbs(realPath) &&
		(hasDirective || u.switchedOff[realPath] || u.isNamedAsPatch(realPath) || u.isShapedAsPatch(doc, realPath) ||
			u.restatesResource(doc, realPath) || u.isAmongPatches(doc, realPath))
}
