package kustomize

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// role is what kustomizations use a file as.
type role int

const (
	unlisted role = iota
	resourceFile
	patchFile
	// configFile configures a transformer, a generator or kustomize itself.
	configFile
)

// uses knows what becomes of each file. It is only read once units are loaded.
type uses struct {
	builder *Builder
	roles   map[string]role
	// switchedOff holds the files that a kustomization has commented out.
	switchedOff map[string]bool
	// built holds the files that some build has checked in full, and wanted those that the user's builds read.
	built, wanted map[string]bool
	// builds holds, under the file of each kustomization, those that include it.
	builds map[string][]*Build
	// resourcesIn holds the files of resources, by directory.
	resourcesIn map[string][]string
}

func (b *Builder) newUses(builds []*Build) uses {
	u := uses{
		builder: b, roles: map[string]role{}, built: map[string]bool{}, wanted: map[string]bool{},
		builds: map[string][]*Build{}, resourcesIn: map[string][]string{}, switchedOff: map[string]bool{},
	}

	for _, l := range b.known {
		u.addRoles(l)
	}

	for _, build := range builds {
		for _, l := range b.reach(build.top) {
			u.addRoles(l)
			u.builds[l.file] = append(u.builds[l.file], build)

			// The cause of a failure must be reported, whichever file was named.
			isWanted := func(file string) bool {
				return !build.isIncidental(file) || build.failure != nil && build.failure.isReported
			}
			if isWanted(l.file) && (l.invalid == nil || l.invalid.skip == nil) {
				u.wanted[l.file] = true
			}

			for _, s := range l.steps {
				for _, file := range s.files {
					u.built[file] = u.built[file] || build.checks(s)

					if isWanted(file) && !s.isGenerator() {
						u.wanted[file] = true
					}
				}
			}
		}
	}

	return u
}

func (u uses) addRoles(l *layer) {
	for _, file := range l.switchedOff {
		u.switchedOff[file] = true
	}

	for _, s := range l.steps {
		for _, file := range s.files {
			switch {
			case s.isResource():
				if dir := filepath.Dir(file); u.roles[file] == unlisted {
					u.roles[file], u.resourcesIn[dir] = resourceFile, append(u.resourcesIn[dir], file)
				}
			case s.isPatch():
				u.roles[file] = patchFile
			case !s.isGenerator():
				u.roles[file] = configFile
			}
		}
	}
}

// checks reports whether what a step reads shows in the built objects.
func (b *Build) checks(s *step) bool {
	if !b.isBuilt || b.isLeftOut(s) || s.isGenerator() {
		return false
	}

	// Its target may be among the objects that are left out.
	target := terms.At(s.term(), "target")

	return !b.lacksObjects || target == nil || b.seemsToMatch(target)
}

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

	return hasWordPatch.MatchString(name) && u.isNearKustomization(dir)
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

	return slices.ContainsFunc(resources, func(file string) bool {
		return u.roles[file] == resourceFile && slices.ContainsFunc(u.builder.inventory(file).objects, func(id identity) bool {
			return id.Name != "" && id.Kind == doc.Text("kind") && id.Name == doc.Text("metadata", "name")
		})
	})
}

// isLocalConfig reports whether a document is only input to a build, which drops it from its output.
func isLocalConfig(doc document.Document) bool {
	value := terms.At(ast.NewTerm(doc.Value), "metadata", "annotations", konfig.IgnoredByKustomizeAnnotation)

	return value != nil && terms.Text(value) != "false"
}

// annotate says how a file's document is to be checked.
func (u uses) annotate(doc document.Document, realPath string) document.Document {
	if strings.HasPrefix(doc.Text("apiVersion"), "kustomize.config.k8s.io/") || doc.Class != document.Object && isKustomizationName(doc.File) {
		doc.Notes.Build.Unmatched = u.selectors(realPath, matchesNothing)

		return doc.As(document.Kustomization)
	}

	switch role := u.roles[realPath]; {
	case u.built[realPath] && doc.Class != document.Unreadable:
		doc = asUnbuilt(doc)
		doc.Stage = document.Ingredient
	case filepath.IsAbs(realPath) && isLocalConfig(doc):
		doc = doc.As(document.Other)
	case role == resourceFile:
		doc = asUnbuilt(doc)
	case role != unlisted, u.switchedOff[realPath],
		filepath.IsAbs(realPath) && (u.isNamedAsPatch(realPath) || u.isShapedAsPatch(doc, realPath) || u.restatesResource(doc, realPath)):
		// A null deletes its key, and a patch with a target need not have a true apiVersion.
		doc = asUnbuilt(doc).Suppress(fieldpath.New("apiVersion"), fieldpath.New("metadata", "name")).Suppress(fieldpath.Where(doc.Value, isDeletion)...)
	case assertion.MatchString(filepath.Base(realPath)):
		doc.Stage = document.Partial
	}

	return doc
}

func isDeletion(key, value *ast.Term) bool { return terms.Text(key) != "" && terms.IsAbsent(value) }

// renamed holds the path at which a base may have a placeholder, since most overlays replace it.
var renamed = []fieldpath.Path{fieldpath.New("metadata", "namespace")}

// asUnbuilt limits the check of a file that no build has checked to what no patch is likely to correct.
func asUnbuilt(doc document.Document) document.Document {
	doc.Stage, doc.Notes.Kustomized = document.Partial, true

	// kustomize reads YAML 1.2, where these are text.
	for _, scalar := range doc.Notes.Respelled {
		if slices.Contains([]string{"y", "yes", "on", "n", "no", "off"}, strings.ToLower(scalar.Text)) {
			doc = doc.Suppress(scalar.Path)
		}
	}

	// It also puts an object's own annotations in quotes.
	for key, value := range children(terms.At(ast.NewTerm(doc.Value), "metadata", "annotations")) {
		if _, isText := value.Value.(ast.String); !isText && ast.IsScalar(value.Value) {
			doc = doc.Suppress(append(fieldpath.New("metadata", "annotations"), key))
		}
	}

	return doc.Suppress(renamed...).Suppress(pathsOf(variable, doc)...)
}

// variable matches Flux's ${NAME} and kustomize's $(NAME).
var variable = regexp.MustCompile(`\$[{(][A-Za-z_]`)

// pathsOf returns the paths whose key or value matches.
func pathsOf(pattern *regexp.Regexp, doc document.Document) []fieldpath.Path {
	return fieldpath.Where(doc.Value, func(key, value *ast.Term) bool {
		return pattern.MatchString(terms.Text(key)) || pattern.MatchString(terms.Text(value))
	})
}
