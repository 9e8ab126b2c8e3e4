package flux

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/deploy/kustomize"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

func isObject(doc document.Document) bool { return doc.Class == document.Object }

// postRender passes a chart's objects through each of postRenderers in turn. Even without any, Flux reads them with kustomize.
func (r release) postRender(ctx context.Context, target *cluster.Target, rendered deploy.Output) (output deploy.Output) {
	var objects, hooks, repeated []document.Document

	strategy, seen := r.At("spec", "postRenderStrategy").Text(), map[finding.Ref]bool{}

	for _, doc := range (deploy.Output{Nodes: rendered.Nodes}).Flatten(ctx, target, func(*deploy.Node) bool { return true }).Documents {
		switch isHook := doc.Text("metadata", "annotations", "helm.sh/hook") != ""; {
		case !isObject(doc) || doc.Notes.ChartCRD || isHook && strategy == "nohooks":
			output.Documents = append(output.Documents, doc)
		case isHook && strategy == "separate":
			hooks = append(hooks, doc)
		case !isHook && doc.Name() != "" && seen[doc.Ref()]:
			reason := "the chart prints " + doc.Title() + " twice"
			repeated = append(repeated, gitops.Failure(document.FailedFluxBuild, gitops.FieldOf(doc).At("metadata", "name"), reason))
		default:
			objects, seen[doc.Ref()] = append(objects, doc), seen[doc.Ref()] || !isHook
		}
	}

	// Values that were not seen may make the chart print what a patch needs.
	var doubt *finding.Unchecked

	renderers := r.At("spec", "postRenderers")
	hasVariables := renderers.Exists() && (renderers.IsUnknown() || r.awaitsVariable(renderers.Term.String()))

	if at := slices.IndexFunc(rendered.Unchecked, func(left finding.Unchecked) bool { return left.Reason == finding.UnknownValues }); hasVariables {
		doubt = new(r.Gap(finding.UnknownValues, renderers, "its postRenderers have variables whose values are not in the input"))
	} else if at >= 0 {
		doubt = &rendered.Unchecked[at]
	}

	for _, doc := range slices.Concat(repeated, r.transform(ctx, objects, &output), r.transform(ctx, hooks, &output)) {
		switch {
		case doc.Notes.GitOps.Unmatched != nil && hooks != nil:
			// The other stream may have the target.
			continue
		case !isObject(doc) && doubt != nil:
			doc = doc.WithUnknown(*doubt, nil)
		case hasVariables:
			doc = doc.WithUnknown(*doubt, fieldpath.Where(doc.Value, func(_, value *ast.Term) bool { return strings.Contains(terms.Text(value), "${") })...)
		}

		output.Documents = append(output.Documents, doc)
	}

	return output
}

// transform returns the objects as the post-renderers leave them, after any remarks. What is left out is added to the output.
func (r release) transform(ctx context.Context, objects []document.Document, output *deploy.Output) (remarks []document.Document) {
	dir := r.place.Dir
	if r.IsFile(dir) {
		dir = filepath.Dir(dir)
	}

	for _, renderer := range r.At("spec", "postRenderers").Items() {
		options := renderer.At("kustomize")
		request := kustomize.Request{Dir: dir, Scope: r.Scope(), Settings: r.patches(options)}

		for _, image := range options.At("images").Items() {
			// Flux's schema refuses a tag that is a number, and the rules say so at the HelmRelease.
			if tag := image.At("newTag"); tag.IsText() || !tag.Exists() {
				request.Settings = append(request.Settings, image.Setting("images"))
			}
		}

		if request.Settings == nil || len(objects) == 0 {
			continue
		}

		request.At = options.Place()
		built := r.Builder.Transform(ctx, request, objects)
		output.Unchecked = append(output.Unchecked, built.Unchecked...)
		remarks = append(remarks, slices.DeleteFunc(slices.Clone(built.Documents), isObject)...)

		if !built.IsMade {
			left := r.Gap(finding.NotBuilt, options, "a post-renderer is not applied, so no field is reported as missing")
			for i, doc := range objects {
				objects[i] = doc.With(document.Gap{Kind: document.MayBeAdded, Unchecked: left})
			}

			break
		}

		objects = slices.DeleteFunc(built.Documents, func(doc document.Document) bool { return !isObject(doc) })
	}

	return append(remarks, objects...)
}
