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
	// needed holds the files of the builds that are no templates.
	needed map[string]bool
	// builds holds, under the file of each kustomization, those that include it.
	builds map[string][]*Build
	// resourcesIn holds the files of resources, by directory.
	resourcesIn map[string][]string
}

func (b *Builder) newUses(builds []*Build) uses {
	u := uses{
		builder: b, roles: map[string]role{}, built: map[string]bool{}, wanted: map[string]bool{}, needed: map[string]bool{},
		builds: map[string][]*Build{}, resourcesIn: map[string][]string{}, switchedOff: map[string]bool{},
	}

	for _, l := range b.known {
		u.addRoles(l)
	}

	for _, build := range builds {
		u.addNeeds(build)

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

func (u uses) addNeeds(build *Build) {
	if len(u.builder.names.scaffolds) > 0 && !u.builder.isScaffold(build.top.file) {
		for _, file := range u.builder.filesBelow(build.top) {
			u.needed[file] = true
		}
	}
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

// isLocalConfig reports whether a document is only input to a build, which drops it from its output.
func isLocalConfig(doc document.Document) bool {
	value := terms.At(ast.NewTerm(doc.Value), "metadata", "annotations", konfig.IgnoredByKustomizeAnnotation)

	return value != nil && terms.Text(value) != "false"
}

// annotate says how a file's document is to be checked.
func (u uses) annotate(doc document.Document, realPath string) document.Document {
	if strings.HasPrefix(doc.Text("apiVersion"), "kustomize.config.k8s.io/") || doc.Class != document.Object && isKustomizationName(doc.File) {
		// kustomize needs neither apiVersion nor kind.
		doc.Notes.Build.Unmatched, doc.Notes.Stray = u.selectors(realPath, matchesNothing), false

		return doc.As(document.Kustomization)
	}

	switch role := u.roles[realPath]; {
	case u.built[realPath] && doc.Class != document.Unreadable:
		doc = asUnbuilt(doc)
		doc.Stage = document.Ingredient
	case filepath.IsAbs(realPath) && isLocalConfig(doc) && len(u.builder.known) > 0:
		doc = doc.As(document.Other)
	case role == resourceFile:
		doc = asUnbuilt(doc)
		doc.Notes.Undeployed = u.isUnused(doc, realPath)
	case role != unlisted, u.seemsPartial(doc, realPath):
		// A null deletes its key, and a patch with a target need not have a true apiVersion.
		doc = asUnbuilt(doc).Suppress(fieldpath.New("apiVersion"), fieldpath.New("metadata", "name")).Suppress(fieldpath.Where(doc.Value, isDeletion)...)
		doc.Notes.Undeployed = u.isUnused(doc, realPath)
	case assertion.MatchString(filepath.Base(realPath)):
		doc.Stage = document.Partial
	case filepath.IsAbs(realPath) && len(u.builder.known) > 0:
		doc.Notes.Unlisted = u.builder.layer(filepath.Dir(realPath)) != nil
	}

	return doc
}

// isUnused reports whether no build has tried to read an object's file. One that failed has said so itself.
func (u uses) isUnused(doc document.Document, realPath string) bool {
	_, isRead := u.built[realPath]

	return !isRead && !u.builder.NoBuild && doc.Class == document.Object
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
