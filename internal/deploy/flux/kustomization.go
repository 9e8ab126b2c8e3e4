// Package flux turns a Kustomization or a HelmRelease into the nodes that Flux would deploy from this repository.
package flux

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/deploy/kustomize"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// leftOutOfArtifacts are the YAML files and directories that Flux's source controller never packs.
var leftOutOfArtifacts = []string{
	".github", ".circleci", ".travis.yml", ".gitlab-ci.yml", "appveyor.yml", ".drone.yml", "cloudbuild.yaml",
	"codeship-services.yml", "codeship-steps.yml", ".goreleaser.yml", ".sops.yaml", ".flux.yaml",
}

// declaration is a Kustomization or a HelmRelease.
type declaration struct{ gitops.Declaration }

// Kustomization follows Flux's kustomize-controller: generate or edit the kustomization, build, substitute, label.
// It returns nil if there is nothing to deploy.
func Kustomization(ctx context.Context, declared gitops.Declaration) *deploy.Node {
	d := declaration{declared}

	ref, path := d.At("spec", "sourceRef"), d.At("spec", "path")
	if !ref.At("name").IsText() {
		// It is a patch, or is refused by Flux's schema.
		return nil
	}

	place := d.find(ref, path)

	switch {
	case place.IsMissing:
		return gitops.Failed(deploy.Build, document.FailedFluxPath, path, "the path %q is not in the repository", path.Text())
	case place.Dir == "":
		return d.LeftOut(deploy.Build, finding.RemoteSource, path, "%q of %s %s is not known to be in this repository",
			path.Text(), ref.At("kind").Text(), ref.At("name").Text())
	case d.IsFile(place.Dir):
		return gitops.Failed(deploy.Build, document.FailedFluxBuild, path, "the path %q is a file, and not a directory", path.Text())
	case d.Input.Ignores(d.Input.Name(place.Dir)):
		return nil
	}

	resources := d.resources(ctx, place)
	if len(resources) == 0 && !d.Builder.HasKustomization(place.Dir) && !d.At("spec", "components").Exists() {
		return nil
	}

	node := &deploy.Node{Kind: deploy.Build, Root: place.Dir, Inputs: slices.Concat(resources, d.ComponentFiles(d.At("spec"), place))}
	for _, part := range append(resources, place.Dir) {
		node.Inputs = append(node.Inputs, d.Builder.Files(part)...)
	}

	node.Render = func(ctx context.Context, _ *cluster.Target) deploy.Output {
		request, left := d.request(place, resources)
		built := d.Builder.Build(ctx, node, request)
		objects := built.Documents

		// The variables may come from another build, or from this very one.
		built.Provides, built.Documents, built.Unchecked = objects, nil, append(built.Unchecked, left...)
		built.Nodes = []*deploy.Node{{
			Inputs: node.Inputs, Needs: d.needs(d.At("spec", "postBuild", "substituteFrom")),
			Render: func(context.Context, *cluster.Target) deploy.Output { return d.complete(objects) },
		}}

		return built
	}

	return node
}

// Needs returns the ConfigMaps and Secrets that a declaration takes variables or values from.
func Needs(declared gitops.Declaration) []finding.Ref {
	d := declaration{declared}

	return append(d.needs(d.At("spec", "postBuild", "substituteFrom")), d.needs(d.At("spec", "valuesFrom"))...)
}

func (d declaration) needs(list gitops.Field) (refs []finding.Ref) {
	for _, entry := range list.Items() {
		refs = append(refs, d.ref(entry))
	}

	return refs
}

func (d declaration) ref(entry gitops.Field) finding.Ref {
	return gitops.Ref(entry.At("kind").Text(), cmp.Or(entry.At("namespace").Text(), d.Doc.Namespace()), entry.At("name").Text())
}

// resources returns what Flux lists in the kustomization that it generates for a directory without one.
func (d declaration) resources(ctx context.Context, place gitops.Place) []string {
	if d.Builder.HasKustomization(place.Dir) {
		return nil
	}

	// Patterns that leave files out are not evaluated. They are taken to cover what would fail the build.
	from, _ := d.source(d.At("spec", "sourceRef"))
	hasPatterns := func(file string) bool {
		return from.At("spec", "ignore").Exists() || slices.ContainsFunc(files.Above(file), func(dir string) bool {
			return files.IsWithin(place.Root, dir) && d.IsFile(filepath.Join(dir, ".sourceignore"))
		})
	}
	isObject := func(doc document.Document) bool { return doc.Class == document.Object }

	var resources []string

	d.Input.Tree.Walk(ctx, place.Dir, func(path string, entry fs.DirEntry) bool {
		switch extension := filepath.Ext(path); {
		case slices.Contains(leftOutOfArtifacts, filepath.Base(path)):
		case entry.IsDir() && !d.Builder.HasKustomization(path):
			return true
		case entry.IsDir():
			resources = append(resources, path)
		case extension != ".yaml" && extension != ".yml":
		case !hasPatterns(path) || slices.ContainsFunc(document.Peek(d.Input.Tree, path), isObject):
			resources = append(resources, path)
		}

		return false
	})

	return slices.Clip(resources)
}

// request holds the changes that Flux makes to the directory's own kustomization.
func (d declaration) request(place gitops.Place, resources []string) (kustomize.Request, []finding.Unchecked) {
	spec := d.At("spec")
	request := kustomize.Request{Dir: place.Dir, Scope: d.Scope(), At: spec.At("path").Place(), MayBeEmpty: true}
	add := func(settings ...kustomize.Setting) { request.Settings = append(request.Settings, settings...) }

	for _, resource := range resources {
		below, _ := filepath.Rel(place.Dir, resource)
		add(spec.At("path").DerivedSetting("resources", ast.String("./"+filepath.ToSlash(below))))
	}

	for _, names := range [][2]string{{"targetNamespace", "namespace"}, {"namePrefix", "namePrefix"}, {"nameSuffix", "nameSuffix"}} {
		if value := spec.At(names[0]); value.Text() != "" {
			add(value.Setting(names[1]))
		}
	}

	for _, patch := range spec.At("patches").Items() {
		add(patch.Setting("patches"))
	}

	components, left := d.Components(spec, place)
	add(components...)

	for _, image := range spec.At("images").Items() {
		// Flux's schema refuses a tag that is a number, and the rules say so at the Kustomization.
		if tag := image.At("newTag"); tag.IsText() || !tag.Exists() {
			setting := image.Setting("images")
			setting.Value = terms.JSON(mergedImage(d.Builder.Image(place.Dir, image.At("name").Text()), image.Term).Value)
			add(setting)
		}
	}

	return request, left
}

// mergedImage keeps the new name, or the tag and digest, of the kustomization's own entry where Flux's gives none.
func mergedImage(own, given *ast.Term) *ast.Term {
	merged, hasVersion := ast.NewTerm(terms.Object(given)), terms.Text(given, "newTag")+terms.Text(given, "digest") != ""

	for key, isKept := range map[string]bool{"newName": terms.Text(given, "newName") == "", "newTag": !hasVersion, "digest": !hasVersion} {
		if isKept && terms.Text(own, key) != "" {
			merged = terms.With(merged, fieldpath.New(key), terms.At(own, key))
		}
	}

	return merged
}

// complete does what Flux does to the built objects before it applies them.
func (d declaration) complete(built []document.Document) (output deploy.Output) {
	vars := d.variables()

	for _, doc := range built {
		if doc.Class == document.Object {
			doc = vars.substitute(doc)
		}

		doc = d.withCommonMetadata(doc)
		doc.Cluster = d.cluster()
		doc.Notes.Applied = document.Applied{Tool: document.Flux, Method: document.ServerSide, Forced: d.At("spec", "force").IsTrue()}
		output.Documents = append(output.Documents, doc)
	}

	if name := vars.invalidName(); vars.isApplied && name != "" {
		reason := fmt.Sprintf(`Flux refuses the variable name %q; use only letters, digits and "_", and no digit first`, name)
		output.Documents = append(output.Documents, gitops.Failure(document.FailedFluxBuild, vars.byName[name].from, reason))
	}

	return output
}

// cluster names the one that a Kustomization or a HelmRelease deploys to.
func (d declaration) cluster() string {
	if remote := d.At("spec", "kubeConfig"); remote.Exists() {
		return d.Cluster.Name + " " + d.Doc.Namespace() + " " + remote.Term.String()
	}

	return d.Cluster.Name
}

func (d declaration) withCommonMetadata(doc document.Document) document.Document {
	for _, name := range []string{"labels", "annotations"} {
		for key, value := range d.At("spec", "commonMetadata", name).Entries() {
			if doc.Class == document.Object {
				doc = gitops.Assign(doc, fieldpath.New("metadata", name, key), value)
			}
		}
	}

	return doc
}
