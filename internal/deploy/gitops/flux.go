package gitops

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/kustomize"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// bootstrapSource is the name that "flux bootstrap" gives the repository that it is run on.
const bootstrapSource = "flux-system"

// leftOutOfArtifacts are the YAML files and directories that Flux's source controller never packs.
var leftOutOfArtifacts = []string{
	".github", ".circleci", ".travis.yml", ".gitlab-ci.yml", "appveyor.yml", ".drone.yml", "cloudbuild.yaml",
	"codeship-services.yml", "codeship-steps.yml", ".goreleaser.yml", ".sops.yaml", ".flux.yaml",
}

// fluxSource returns the GitRepository that a reference names, if the input has it.
func (r *run) fluxSource(one declaration, ref field) (field, bool) {
	name, namespace := ref.at("name").text(), cmp.Or(ref.at("namespace").text(), one.doc.Text("metadata", "namespace"))
	if doc, isFound := one.cluster.find("GitRepository", namespace, name); isFound {
		return fieldOf(doc), true
	}

	// Each cluster has its own copy, and the nearest is this one's.
	for _, dir := range files.Above(one.anchor) {
		for _, doc := range r.byName[[2]string{"GitRepository", name}] {
			if realPath, _ := r.input.Tree.Resolve(doc.File); files.IsWithin(dir, realPath) && doc.Text("spec", "url") != "" {
				return fieldOf(doc), true
			}
		}
	}

	return field{}, false
}

// fluxPlace finds a path in the source that a reference names.
func (r *run) fluxPlace(one declaration, ref, path field) place {
	repo, isBootstrap := r.repositoryOf(one.anchor), ref.at("name").text() == bootstrapSource
	from, isGiven := r.fluxSource(one, ref)
	sure := possible

	switch revision := from.at("spec", "ref"); {
	case path.isPlaceholder() || path.exists() && !path.isText():
		sure = foreign
	case ref.at("kind").text() != "GitRepository":
		// These artifacts are usually made of this repository, or of a directory that holds the declaration.
		if kind := ref.at("kind").text(); kind != "ExternalArtifact" && (!isBootstrap || kind == "HelmRepository") {
			sure = foreign
		}

		repo = repo.withDirectoriesOf(one.anchor)
	case revision.at("tag").exists() || revision.at("semver").exists() || revision.at("commit").exists():
		sure = foreign
	case isGiven && (len(repo.remotes) > 0 || !isBootstrap):
		sure = repo.kinship(from.at("spec", "url").text())
	case isBootstrap:
		sure = certain
	}

	found := r.find(repo, sure.on(from.at("spec", "ref", "branch").text()), "/"+path.text())
	// Another repository may be mounted at the path.
	found.isMissing = found.isMissing && !from.at("spec", "include").exists()

	return found
}

// planKustomization follows Flux's kustomize-controller: generate or edit the kustomization, build, substitute, label.
func (r *run) planKustomization(one declaration) []*deployment {
	spec := one.at("spec")
	if !spec.at("sourceRef", "name").isText() {
		// It is a patch, or is refused by Flux's schema.
		return nil
	}

	path := spec.at("path")

	place := r.fluxPlace(one, spec.at("sourceRef"), path)
	if place.isMissing {
		r.fail(fluxPath, path, "the path %q is not in the repository", path.text())

		return nil
	}

	if place.dir == "" {
		r.leaveOut(remoteSource, path, "%q of %s %s is not known to be in this repository",
			path.text(), spec.at("sourceRef", "kind").text(), spec.at("sourceRef", "name").text())

		return nil
	}

	if r.isFile(place.dir) {
		r.fail(fluxBuild, path, "the path %q is a file, and not a directory", path.text())

		return nil
	}

	if r.input.Ignores(r.Builder.Name(place.dir)) {
		return nil
	}

	resources := r.fluxResources(one, place)
	if len(resources) == 0 && !r.Builder.HasKustomization(place.dir) && !spec.at("components").exists() {
		return nil
	}

	request := kustomize.Request{
		Dir: place.dir, Scope: one.scope(), At: r.near(path), Substitutes: spec.at("postBuild").exists() || one.mayBePatched,
		MayBeEmpty: true, IsAsked: r.isAsked(one.doc),
	}

	for _, resource := range resources {
		below, _ := filepath.Rel(place.dir, resource)
		request.Settings = append(request.Settings, kustomize.Setting{
			Field: "resources", Value: toJSON(ast.String("./" + filepath.ToSlash(below))),
			Locate: func(fieldpath.Path) finding.Location { return request.At },
		})
	}

	request.Settings = append(request.Settings, r.fluxSettings(spec, place)...)
	r.Builder.Declare(request)

	return []*deployment{{
		parent: one, files: r.fluxFiles(one, place),
		build:   func() deploy.Batch { return r.Builder.Build(r.ctx, request).Batch() },
		isReady: func() bool { return hasVariables(one) },
		finish: func(built deploy.Batch) deploy.Batch {
			return r.finishKustomization(one, built)
		},
	}}
}

// fluxResources returns what Flux lists in the kustomization that it generates for a directory without one.
func (r *run) fluxResources(one declaration, place place) []string {
	if r.Builder.HasKustomization(place.dir) {
		return nil
	}

	// Patterns that leave files out are not evaluated. They are taken to cover what would fail the build.
	from, _ := r.fluxSource(one, one.at("spec", "sourceRef"))
	hasPatterns := func(file string) bool {
		return from.at("spec", "ignore").exists() || slices.ContainsFunc(files.Above(file), func(dir string) bool {
			return files.IsWithin(place.root, dir) && r.isFile(filepath.Join(dir, ".sourceignore"))
		})
	}

	var resources []string

	r.input.Tree.Walk(r.ctx, place.dir, func(path string, entry fs.DirEntry) bool {
		switch extension := filepath.Ext(path); {
		case slices.Contains(leftOutOfArtifacts, filepath.Base(path)):
		case entry.IsDir() && !r.Builder.HasKustomization(path):
			return true
		case entry.IsDir():
			resources = append(resources, path)
		case extension != ".yaml" && extension != ".yml":
		case !hasPatterns(path) || slices.ContainsFunc(document.Peek(r.input.Tree, path), isObject):
			resources = append(resources, path)
		}

		return false
	})

	return resources
}

// fluxFiles returns the files that the build of a Kustomization reads.
func (r *run) fluxFiles(one declaration, place place) []string {
	parts := append(r.fluxResources(one, place), place.dir)
	for _, component := range one.at("spec", "components").items() {
		parts = append(parts, r.resolve(place.root, place.dir, component.text()))
	}

	reached := slices.Clone(parts)
	for _, part := range parts {
		reached = append(reached, r.Builder.Files(part)...)
	}

	return reached
}

// fluxSettings returns the changes that Flux makes to the directory's own kustomization.
func (r *run) fluxSettings(spec field, place place) []kustomize.Setting {
	var settings []kustomize.Setting

	for _, names := range [][2]string{{"targetNamespace", "namespace"}, {"namePrefix", "namePrefix"}, {"nameSuffix", "nameSuffix"}} {
		if value := spec.at(names[0]); value.text() != "" {
			settings = append(settings, value.setting(names[1]))
		}
	}

	for _, patch := range spec.at("patches").items() {
		settings = append(settings, patch.setting("patches"))
	}

	settings = append(settings, r.components(spec, place)...)

	for _, image := range spec.at("images").items() {
		// Flux's schema refuses a tag that is a number, and the rules say so at the Kustomization.
		if tag := image.at("newTag"); tag.isText() || !tag.exists() {
			setting := image.setting("images")
			setting.Value = toJSON(r.mergedImage(place.dir, terms.Object(image.term)))
			settings = append(settings, setting)
		}
	}

	return settings
}

// components returns those that a Kustomization or an Application adds.
func (r *run) components(options field, place place) []kustomize.Setting {
	var settings []kustomize.Setting

	for _, component := range options.at("components").items() {
		if component.isPlaceholder() {
			r.leaveOut(unknownValue, component, "the component %q depends on a variable", component.text())
		} else if !options.at("ignoreMissingComponents").isTrue() || r.resolve(place.root, place.dir, component.text()) != "" {
			settings = append(settings, component.setting("components"))
		}
	}

	return settings
}

// mergedImage keeps the new name, or the tag and digest, of the kustomization's own entry where Flux's gives none.
func (r *run) mergedImage(dir string, image ast.Object) ast.Value {
	merged, given := ast.NewTerm(image), ast.NewTerm(image)

	for _, name := range konfig.RecognizedKustomizationFileNames() {
		for _, doc := range document.Peek(r.input.Tree, filepath.Join(dir, name)) {
			for _, own := range terms.Items(ast.NewTerm(doc.Value), "images") {
				for key, isKept := range map[string]bool{
					"newName": terms.Text(given, "newName") == "",
					"newTag":  terms.Text(given, "newTag")+terms.Text(given, "digest") == "",
					"digest":  terms.Text(given, "newTag")+terms.Text(given, "digest") == "",
				} {
					if isKept && terms.Text(own, "name") == terms.Text(given, "name") && terms.Text(own, key) != "" {
						merged = replaced(merged, fieldpath.New(key), terms.At(own, key))
					}
				}
			}
		}
	}

	return merged.Value
}

func (r *run) finishKustomization(one declaration, built deploy.Batch) deploy.Batch {
	vars := r.variablesOf(one)
	batch := deploy.Batch{Builds: built.Builds, Unchecked: built.Unchecked, Secrets: built.Secrets}

	for _, doc := range built.Documents {
		if doc.Class == document.Object {
			doc = vars.substitute(doc)
		}

		if doc.Class == document.Object {
			doc = withCommonMetadata(doc, one.at("spec", "commonMetadata"))
		}

		doc.Cluster, doc.Notes.GitOps.Forced, doc.Notes.GitOps.ServerSide = fluxCluster(one), one.at("spec", "force").isTrue(), true
		batch.Documents = append(batch.Documents, doc)
	}

	if name := vars.invalidName(); vars.isApplied && name != "" {
		r.fail(fluxBuild, vars.byName[name].from, `Flux refuses the variable name %q; use only letters, digits and "_", and no digit first`, name)
	}

	if left := vars.unknownNames(); left != "" {
		batch.Unchecked = append(batch.Unchecked, r.unchecked(unknownValue, one.at("spec", "postBuild"), "the values of %s are not in the input", left))
	}

	return batch
}

// fluxCluster names the cluster that a Kustomization or a HelmRelease deploys to.
func fluxCluster(one declaration) string {
	if remote := one.at("spec", "kubeConfig"); remote.exists() {
		return one.cluster.name + " " + one.doc.Text("metadata", "namespace") + " " + remote.term.String()
	}

	return one.cluster.name
}

func withCommonMetadata(doc document.Document, common field) document.Document {
	for _, name := range []string{"labels", "annotations"} {
		for key, value := range common.at(name).entries() {
			doc = assign(doc, fieldpath.New("metadata", name, key), value)
		}
	}

	return doc
}
