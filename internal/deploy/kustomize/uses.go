package kustomize

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// Role is what kustomizations use a file as.
type Role int

// The roles. A Config file configures a transformer, a generator or kustomize itself.
const (
	Unlisted Role = iota
	Resource
	Patch
	Config
)

// Uses knows what becomes of each file, by its real path. It does not change, so it is safe for concurrent use.
type Uses struct {
	builder *Builder
	roles   map[string]Role
	// switchedOff holds the files that a kustomization has commented out.
	switchedOff map[string]bool
	// built holds the files that some build has checked in full, and unbuilt says why a build has not.
	built   map[string]bool
	unbuilt map[string]finding.Unchecked
	// builds holds, under the file of each kustomization, those that include it.
	builds map[string][]*Build
	// definedIn holds, by kind and name, the files of resources.
	definedIn func() map[[2]string][]string
	// Wanted holds the files to check beside their builds, whether or not the user has named them.
	Wanted map[string]bool
}

// Uses looks at the known kustomizations, and at the builds of the nodes that are checked.
func (b *Builder) Uses(nodes []*deploy.Node) *Uses {
	u := &Uses{
		builder: b, roles: map[string]Role{}, switchedOff: map[string]bool{}, built: map[string]bool{},
		unbuilt: map[string]finding.Unchecked{}, builds: map[string][]*Build{}, Wanted: map[string]bool{},
	}
	u.definedIn = sync.OnceValue(u.indexResources)

	for _, k := range b.known {
		u.addRoles(k)
	}

	for _, node := range nodes {
		if build := b.builds[node]; build != nil {
			// The cause of a failure must be reported, whichever file was named.
			u.add(build, node.Asked == deploy.Wholly || build.failure != nil && build.failure.isReported)
		}
	}

	return u
}

func (u *Uses) add(build *Build, isWanted bool) {
	for _, k := range u.builder.reach(build.top) {
		u.addRoles(k)
		u.builds[k.file] = append(u.builds[k.file], build)

		if isWanted && (k.invalid == nil || k.invalid.skip == nil) {
			u.Wanted[k.file] = true
		}

		for _, s := range k.steps {
			for _, file := range s.files {
				if isWanted && !s.isGenerator() {
					u.Wanted[file] = true
				}

				if build.checks(s) {
					u.built[file] = true
				} else if _, isKnown := u.unbuilt[file]; !isKnown {
					u.unbuilt[file] = build.whyIncomplete()
				}
			}
		}
	}
}

func (u *Uses) addRoles(k *kustomization) {
	for _, file := range k.switchedOff {
		u.switchedOff[file] = true
	}

	for _, s := range k.steps {
		for _, file := range s.files {
			switch {
			case s.isResource():
				u.roles[file] = cmp.Or(u.roles[file], Resource)
			case s.isPatch():
				u.roles[file] = Patch
			case !s.isGenerator():
				u.roles[file] = Config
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

// whyIncomplete returns the gap that keeps some of a build's files from showing in its objects.
func (b *Build) whyIncomplete() finding.Unchecked {
	if b.failure == nil && len(b.unchecked) > 0 {
		return b.unchecked[0]
	}

	return finding.NotBuilt.At(b.At, "the build of %s fails, so its files are checked only as they are written", b.Scope)
}

// Role returns Unlisted for a file that no kustomization names.
func (u *Uses) Role(file string) Role { return u.roles[file] }

// IsRead reports whether a build that is checked reads the file.
func (u *Uses) IsRead(file string) bool {
	_, isUnbuilt := u.unbuilt[file]

	return u.built[file] || isUnbuilt && u.roles[file] != Unlisted || u.builds[file] != nil
}

// IsInUse reports whether there is any kustomization in or around the input.
func (u *Uses) IsInUse() bool { return len(u.builder.known) > 0 }

// IsSwitchedOff reports whether a kustomization lists the file in a comment.
func (u *Uses) IsSwitchedOff(file string) bool { return u.switchedOff[file] }

// Defining returns the files of resources that have an object of this kind and name.
func (u *Uses) Defining(kind, name string) []string { return u.definedIn()[[2]string{kind, name}] }

func (u *Uses) indexResources() map[[2]string][]string {
	index := map[[2]string][]string{}

	for _, file := range slices.Concat(slices.Collect(maps.Keys(u.roles)), slices.Collect(maps.Keys(u.switchedOff))) {
		if u.roles[file] == Resource || u.switchedOff[file] {
			for _, id := range u.builder.inventory(file).objects {
				index[[2]string{id.Kind, id.Name}] = append(index[[2]string{id.Kind, id.Name}], file)
			}
		}
	}

	return index
}

// IsConfig reports whether a document is a kustomization or a component.
func IsConfig(doc document.Document) bool {
	return strings.HasPrefix(doc.Text("apiVersion"), "kustomize.config.k8s.io/")
}

// Prepare says how the document of a file is to be checked, given what kustomize does with that file.
func (u *Uses) Prepare(doc document.Document, file string) document.Document {
	// kustomize needs neither apiVersion nor kind.
	if IsConfig(doc) || doc.Class != document.Object && IsName(doc.File) {
		doc.Notes.Build.Unmatched, doc.Notes.Stray = u.selectors(file, matchesNothing), false

		if builds := u.builds[file]; builds != nil && !slices.ContainsFunc(builds, func(b *Build) bool { return b.top.file != file || b.top.tolerated == nil }) {
			refused := builds[0].top.tolerated
			doc.Notes.Build.Tolerated = &document.Oversight{Reason: refused.fault, Path: refused.path}
		}

		return doc.As(document.Kustomization)
	}

	why, isRead := u.unbuilt[file]

	switch role := u.roles[file]; {
	case u.built[file] && doc.Class != document.Unreadable:
		doc.Stage, doc.Notes.Kustomized = document.Ingredient, true

		return withYAML12(doc)
	case u.IsInUse() && isLocalConfig(doc) && file != deploy.Stdin:
		return doc.As(document.Other)
	case role == Unlisted:
		doc.Notes.Unlisted = u.IsInUse() && u.builder.kustomization(filepath.Dir(file)) != nil

		return doc
	case !isRead && u.builder.NoBuild:
		why = finding.Unchecked{Reason: finding.NotBuilt, Message: "is not built, so it is checked as a patch, which may lack any field"}
	case !isRead:
		why = finding.Unchecked{Reason: finding.Undeployed, Message: "is in no build, so it is checked as a patch, which may lack any field"}
	}

	return AsPart(doc, why, u.roles[file] != Resource)
}

// isLocalConfig reports whether a document is only input to a build, which drops it from its output.
func isLocalConfig(doc document.Document) bool {
	value := terms.At(ast.NewTerm(doc.Value), "metadata", "annotations", konfig.IgnoredByKustomizeAnnotation)

	return value != nil && terms.Text(value) != "false"
}

// AsPart limits the check of a document that no build has checked to what no patch is likely to correct.
func AsPart(doc document.Document, why finding.Unchecked, isPatch bool) document.Document {
	if doc.Notes.Kustomized = true; doc.Class == document.Unreadable {
		return doc
	}

	hasVariable := func(_, value *ast.Term) bool { return variable.MatchString(terms.Text(value)) }
	unknown := append(fieldpath.Where(doc.Value, hasVariable), namespace)

	// A null deletes its key, and a patch with a target need not have a true apiVersion or name.
	if isPatch {
		isDeletion := func(key, value *ast.Term) bool { return terms.Text(key) != "" && terms.IsAbsent(value) }
		doc = doc.WithMoot(fieldpath.New("apiVersion"), fieldpath.New("metadata", "name")).WithMoot(fieldpath.Where(doc.Value, isDeletion)...)
	}

	return withYAML12(doc).With(document.Gap{Kind: document.MayBeAdded, Unchecked: why}).WithUnknown(why, unknown...)
}

// withYAML12 notes the scalars that kubectl would refuse, and that kustomize turns into text.
func withYAML12(doc document.Document) document.Document {
	for _, scalar := range doc.Notes.Respelled {
		if isTextInYAML12(scalar.Text) {
			doc = doc.WithMoot(scalar.Path)
		}
	}

	// It also puts an object's own annotations in quotes.
	for key, value := range fieldpath.Children(terms.At(ast.NewTerm(doc.Value), "metadata", "annotations")) {
		if _, isText := value.Value.(ast.String); !isText && ast.IsScalar(value.Value) {
			doc = doc.WithMoot(append(fieldpath.New("metadata", "annotations"), key))
		}
	}

	return doc
}

func isTextInYAML12(written string) bool {
	return slices.Contains([]string{"y", "yes", "on", "n", "no", "off"}, strings.ToLower(written))
}

// namespace is the path at which a base may have a placeholder, since most overlays replace it.
var namespace = fieldpath.New("metadata", "namespace")

// variable matches Flux's ${NAME} and kustomize's $(NAME).
var variable = regexp.MustCompile(`\$[{(][A-Za-z_]`)

// PatchedFields returns, by kind, the fields that the builds of these nodes give to every object of that kind.
func (b *Builder) PatchedFields(nodes []*deploy.Node) map[string][]fieldpath.Path {
	fields, seen := map[string][]fieldpath.Path{}, map[string]bool{}

	for _, node := range nodes {
		if b.builds[node] == nil {
			continue
		}

		for _, s := range b.stepsBelow(b.builds[node].top) {
			if !s.isPatch() {
				continue
			}

			target := terms.At(s.term(), "target")

			for _, path := range b.fieldsOf(s) {
				if kind := terms.Text(target, "kind"); terms.Text(target, "name") == "" && !seen[kind+path.String()] {
					fields[kind], seen[kind+path.String()] = append(fields[kind], path), true
				}
			}
		}
	}

	return fields
}

// fieldsOf returns the paths that a patch of either form writes.
func (b *Builder) fieldsOf(s *step) (paths []fieldpath.Path) {
	for _, patch := range b.patchOf(s) {
		operations := terms.Items(ast.NewTerm(patch.Value))
		if operations == nil {
			paths = append(paths, fieldpath.Where(patch.Value, func(_, value *ast.Term) bool { return !terms.IsAbsent(value) })...)
		}

		for _, operation := range operations {
			if terms.At(operation, "value") != nil {
				paths = append(paths, fieldpath.New(strings.Split(terms.Text(operation, "path"), "/")[1:]...))
			}
		}
	}

	return paths
}
