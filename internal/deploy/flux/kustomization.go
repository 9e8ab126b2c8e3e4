// Package flux turns a Kustomization or a HelmRelease into the nodes that Flux would deploy from this repository.
package flux

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/deploy/kustomize"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/remote"
	"github.com/fleetvet/fleetvet/internal/terms"
)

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

	switch place := d.find(ref, path); {
	case place.IsMissing:
		return gitops.Failed(deploy.Build, d.missing(ref), path, "the path %q is not in the repository", path.Text())
	case place.Dir != "", path.IsPlaceholder():
		return d.build(ctx, place)
	}

	node := d.Fetched(ctx, gitops.Remote{
		Kind: deploy.Build, At: path, Of: document.FailedFluxBuild,
		Source: func() (remote.Source, string) { return d.remote(ref, gitops.Field{}) },
		Plan:   func(ctx context.Context, copied string) *deploy.Node { return d.build(ctx, d.In(copied, rooted(path))) },
	})
	if node != nil && node.Fetch != nil {
		node.Needs = []finding.Ref{refOf(ref)}
	}

	return node
}

// build returns the node of the directory that a Kustomization's path leads to.
func (d declaration) build(ctx context.Context, place gitops.Place) *deploy.Node {
	ref, path := d.At("spec", "sourceRef"), d.At("spec", "path")

	switch {
	case place.IsMissing:
		return gitops.Failed(deploy.Build, document.FailedFluxBuild, path, "the path %q is not in %s %s", path.Text(), ref.At("kind").Text(), ref.At("name").Text())
	case place.Dir == "":
		return d.LeftOut(deploy.Build, finding.RemoteSource, path, "%q of %s %s depends on a variable or a submodule",
			path.Text(), ref.At("kind").Text(), ref.At("name").Text())
	case d.IsFile(place.Dir):
		return gitops.Failed(deploy.Build, document.FailedFluxBuild, path, "the path %q is a file, and not a directory", path.Text())
	case d.Input.Ignores(d.Input.Name(place.Dir)):
		return nil
	}

	packed := d.artifact(ctx, ref, place.Root)
	if why := packed.lacks(ctx, filepath.Join(place.Root, rooted(path))); why != "" {
		return gitops.Failed(deploy.Build, document.FailedFluxBuild, path, "%s", why)
	}

	for _, component := range d.At("spec", "components").Items() {
		if notLocal.MatchString(component.Text()) {
			return gitops.Failed(deploy.Build, document.FailedFluxBuild, component, "the component %q must be a local, relative path", component.Text())
		}
	}

	resources := d.resources(ctx, packed, place.Dir)
	if len(resources) == 0 && !d.Builder.HasKustomization(place.Dir) && !d.At("spec", "components").Exists() {
		return nil
	}

	node := &deploy.Node{Kind: deploy.Build, Root: place.Dir, Inputs: slices.Concat(resources, d.ComponentFiles(d.At("spec"), place))}
	for _, part := range append(resources, place.Dir) {
		node.Inputs = append(node.Inputs, d.Builder.Files(part)...)
	}

	node.Render = func(ctx context.Context, _ *cluster.Target) deploy.Output {
		request, left := d.request(place, resources)
		request.Refuses = func(field string, paths []string) string {
			if strings.HasPrefix(field, "helmChart") {
				return "Flux never runs kustomize's Helm generator; use a HelmRelease"
			}

			return packed.lacks(ctx, paths...)
		}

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

// notLocal matches the components that Flux refuses.
var notLocal = regexp.MustCompile(`(?i)^(/|file:///|git::|gh:|ssh://|https?://|git@|github\.com[:/])`)

// Needs returns the objects that a declaration takes variables, values or the address of a remote chart from.
func Needs(declared gitops.Declaration) []finding.Ref {
	d := declaration{declared}
	refs := append(d.needs(d.At("spec", "postBuild", "substituteFrom")), d.needs(d.At("spec", "valuesFrom"))...)

	for _, ref := range []gitops.Field{d.At("spec", "chartRef"), d.At("spec", "chart", "spec", "sourceRef")} {
		if kind := ref.At("kind").Text(); kind == "OCIRepository" || kind == "HelmRepository" {
			refs = append(refs, refOf(ref))
		}
	}

	return refs
}

func (d declaration) needs(list gitops.Field) (refs []finding.Ref) {
	for _, entry := range list.Items() {
		refs = append(refs, refOf(entry))
	}

	return refs
}

func refOf(entry gitops.Field) finding.Ref {
	return gitops.Ref(entry.At("kind").Text(), cmp.Or(entry.At("namespace").Text(), entry.Doc.Namespace()), entry.At("name").Text())
}

// resources returns what Flux lists in the kustomization that it generates for a directory without one.
func (d declaration) resources(ctx context.Context, packed *artifact, dir string) []string {
	if d.Builder.HasKustomization(dir) {
		return nil
	}

	var resources []string

	d.Input.Tree.Walk(ctx, dir, func(path string, entry fs.DirEntry) bool {
		switch extension := filepath.Ext(path); {
		case entry.IsDir() && (!d.Builder.HasKustomization(path) || packed.ignores(d.Builder.Files(path)[0], false) != ""):
			return true
		case entry.IsDir():
			resources = append(resources, path)
		case extension != ".yaml" && extension != ".yml":
		case entry.Type().IsRegular() && packed.ignores(path, false) == "":
			resources = append(resources, path)
		}

		return false
	})

	return slices.Clip(resources)
}

// request holds the changes that Flux makes to the directory's own kustomization.
func (d declaration) request(place gitops.Place, resources []string) (kustomize.Request, []finding.Unchecked) {
	spec := d.At("spec")
	request := kustomize.Request{Dir: place.Dir, Scope: d.Scope(), At: spec.At("path").Place(), IsLenient: true}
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

	for _, option := range spec.At("buildMetadata").Items() {
		add(option.Setting("buildMetadata"))
	}

	add(d.patches(spec)...)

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

// patches returns the settings for those of a Kustomization or a post-renderer.
func (d declaration) patches(options gitops.Field) (settings []kustomize.Setting) {
	for _, patch := range options.At("patches").Items() {
		setting, target := patch.Setting("patches"), patch.At("target")

		// A target without a name means "any such object, if there is one". So does one that a parent gives to its children.
		if name := target.At("name").Known(); name != "" {
			setting.IfUnmatched = func() []document.Document {
				if target.Place().File != d.Doc.Locate(nil).File {
					return nil
				}

				reason := fmt.Sprintf("the target %s %q matches nothing", cmp.Or(target.At("kind").Text(), "object"), name)
				notes := document.GitOpsNotes{Unmatched: &document.Oversight{Path: target.Path, Reason: reason}}

				return []document.Document{gitops.Remark(target, document.Notes{GitOps: notes})}
			}
		}

		settings = append(settings, setting)
	}

	return settings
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
	if !vars.substitutes() {
		output.Nodes = []*deploy.Node{d.unreplaced(built)}
	}

	for _, doc := range built {
		if doc.Class == document.Object {
			doc = vars.substitute(doc)
		}

		if d.cannotDecrypt(doc) {
			reason := doc.Title() + " is encrypted with SOPS, and this Kustomization has no decryption"
			output.Documents = append(output.Documents, gitops.Failure(document.FailedFluxBuild, d.At("spec", "decryption"), reason))
		}

		if d.MayBePatched && doc.Class == document.Object && doc.Namespace() == "" {
			left := d.Gap(finding.UnknownValues, d.At("spec"), "no parent deploys it, and one may give it a targetNamespace")
			doc = doc.With(document.Gap{Path: fieldpath.New("metadata", "namespace"), IsGuess: true, Unchecked: left})
		}

		doc = d.withMetadata(doc)
		doc.Cluster = d.cluster()
		doc.Notes.Applied = document.Applied{Tool: document.Flux, Method: document.ServerSide, Forced: d.At("spec", "force").IsTrue(), Heals: true}
		output.Documents = append(output.Documents, d.renamedNamespace(doc)...)
		output.Documents = append(output.Documents, doc)
	}

	if name := vars.invalidName(); vars.isApplied && name != "" {
		reason := fmt.Sprintf(`Flux refuses the variable name %q; use only letters, digits and "_", and no digit first`, name)
		output.Documents = append(output.Documents, gitops.Failure(document.FailedFluxBuild, vars.byName[name].from, reason))
	}

	return output
}

// renamedNamespace tells the rules of a Namespace that has got its name from targetNamespace.
func (d declaration) renamedNamespace(doc document.Document) (remarks []document.Document) {
	target := d.At("spec", "targetNamespace")
	if doc.Kind() != "Namespace" || doc.Name() != target.Known() {
		return nil
	}

	for _, written := range document.Peek(d.Input.Tree, doc.Locate(nil).File) {
		if written.Kind() == "Namespace" && written.Name() != doc.Name() {
			renamed := &document.Renaming{From: written.Name(), To: doc.Name(), Home: d.Doc.Namespace(), Path: d.At("spec", "path").Text()}
			remarks = append(remarks, gitops.Remark(target, document.Notes{GitOps: document.GitOpsNotes{Renamed: renamed}}))
		}
	}

	return remarks
}

func (d declaration) cannotDecrypt(doc document.Document) bool {
	return doc.Kind() == "Secret" && doc.Text("apiVersion") == "v1" && gitops.FieldOf(doc).At("sops").Exists() &&
		!d.At("spec", "decryption").Exists() && !d.MayBePatched &&
		!strings.EqualFold(doc.Text("metadata", "annotations", "kustomize.toolkit.fluxcd.io/decrypt"), "disabled")
}

// cluster names the one that a Kustomization or a HelmRelease deploys to.
func (d declaration) cluster() string {
	if remote := d.At("spec", "kubeConfig"); remote.Exists() {
		return d.Cluster.Name + " " + d.Doc.Namespace() + " " + remote.Term.String()
	}

	return d.Cluster.Name
}

// withMetadata adds commonMetadata, and then the labels that name the object's owner.
func (d declaration) withMetadata(doc document.Document) document.Document {
	set := func(field, key string, value gitops.Field) {
		// What is no map stays as it is, for the rules to report.
		if own := gitops.FieldOf(doc).At("metadata", field); doc.Class == document.Object && (!own.Exists() || isMap(own)) {
			doc = gitops.Assign(doc, own.Path.Key(key), value)
		}
	}

	for _, field := range []string{"labels", "annotations"} {
		for key, value := range d.At("spec", "commonMetadata", field).Entries() {
			set(field, key, value)
		}
	}

	for _, key := range []string{"name", "namespace"} {
		// A name that cannot be a label is reported once, at the owner.
		if value := d.At("metadata", key); value.Text() != "" && len(validation.IsValidLabelValue(value.Text())) == 0 && doc.Name() != "" {
			set("labels", d.Doc.Type().Group+"/"+key, value)
		}
	}

	return doc
}

func isMap(field gitops.Field) bool {
	_, isObject := field.Term.Value.(ast.Object)

	return isObject
}
