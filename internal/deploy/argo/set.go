package argo

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/argo/appset"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

var action = regexp.MustCompile(`\{\{.*?\}\}`)

// Set returns the node that expands an ApplicationSet, or nil. Its Applications are deployed in turn, as any that a build produces.
func Set(ctx context.Context, set gitops.Declaration) *deploy.Node {
	if !set.At("spec", "template").Exists() {
		return nil
	}

	repositories, inputs := repositoriesFor(ctx, set)

	return &deploy.Node{Inputs: inputs, Render: func(ctx context.Context, target *cluster.Target) deploy.Output {
		return expand(ctx, set, appset.Request{Spec: terms.JSON(set.At("spec").Term.Value), Repositories: repositories, Clusters: clustersFor(set, target)})
	}}
}

func expand(ctx context.Context, set gitops.Declaration, request appset.Request) (output deploy.Output) {
	spec := set.At("spec")

	expansion, err := appset.Expand(ctx, request, set.Charts.Sandbox)
	if err != nil {
		output.Unchecked = append(output.Unchecked, set.Gap(finding.Unsupported, spec.At("template"), "it was not expanded: %v", err))
	}

	for _, left := range expansion.LeftOut {
		output.Unchecked = append(output.Unchecked, set.Gap(finding.Unsupported, spec.Below(left.Path), "%s", left.Reason))
	}

	for _, failed := range expansion.Failures {
		output.Documents = append(output.Documents, gitops.Failure(document.FailedArgoBuild, spec.Below(failed.Path), failed.Reason))
	}

	var notes document.GitOpsNotes

	for _, left := range expansion.Unexpanded {
		notes.Unexpanded = append(notes.Unexpanded, document.Unexpanded{
			Path: spec.Below(left.Path).Path, Action: left.Reason, GoTemplate: spec.At("goTemplate").IsTrue(),
		})
	}

	if notes.Unexpanded != nil {
		output.Documents = append(output.Documents, gitops.Remark(spec, document.Notes{GitOps: notes}))
	}

	for _, app := range expansion.Applications {
		for _, doc := range document.Read("application.json", app.Object) {
			if namespace := set.At("metadata", "namespace"); namespace.IsText() {
				doc.Value = terms.With(ast.NewTerm(doc.Value), namespace.Path, namespace.Term).Value
			}

			doc.File, doc.Stage, doc.Notes = set.Doc.File, document.Built, document.Notes{GitOps: document.GitOpsNotes{IsGenerated: true}}
			doc.Origin = generated{set: set, parameters: app.Parameters}
			output.Documents = append(output.Documents, withGaps(doc, set, app.IsOpen))
		}
	}

	return output
}

// withGaps gives a generated Application those of its template, and one at each value that still holds an action.
func withGaps(app document.Document, set gitops.Declaration, isOpen bool) document.Document {
	template := set.At("spec", "template")

	for _, path := range fieldpath.Where(app.Value, func(key, value *ast.Term) bool { return strings.Contains(terms.Text(key)+terms.Text(value), "{{") }) {
		// In a chart's values, an action may be meant for Helm.
		if isOpen || !strings.Contains(path.String(), ".helm.values") {
			gap := document.Gap{Path: path, IsGuess: true, Unchecked: set.Gap(finding.UnknownValues, template, "a parameter of its template has no value")}
			if key, _ := path.KeyAt(len(path) - 1); strings.Contains(key, "{{") {
				gap.Kind = document.UnknownKey
			}

			app = app.With(gap)
		}
	}

	for _, gap := range set.Doc.Gaps {
		if gap.Path.HasPrefix(template.Path) {
			gap.Path, gap.Unchecked = gap.Path[len(template.Path):], set.Doc.Count(gap)
			app = app.With(gap)
		}
	}

	return app
}

// generated is the origin of an Application that an ApplicationSet makes.
type generated struct {
	set        gitops.Declaration
	parameters []appset.Parameter
}

// Scope implements document.Origin.
func (g generated) Scope() string { return g.set.Scope() }

// Locate implements document.Origin. A value is last written by the longest parameter that its template names and prints.
func (g generated) Locate(doc document.Document, path fieldpath.Path, part document.Part) []finding.Location {
	if path.String() == "metadata.namespace" {
		return g.set.At("metadata", "namespace").Places()
	}

	template := g.set.At("spec", "template").Below(path)
	if patch := g.set.At("spec", "templatePatch"); patch.Exists() && gitops.FieldOf(doc).Below(path).Exists() &&
		(!template.Exists() || ast.ValueName(template.Term.Value) != ast.ValueName(gitops.FieldOf(doc).Below(path).Term.Value)) {
		template = patch
	}

	places := g.set.Doc.Origin.Locate(g.set.Doc, template.Path, part)
	actions, printed := strings.Join(action.FindAllString(template.Text(), -1), ""), gitops.FieldOf(doc).Below(path).Text()

	used := slices.DeleteFunc(slices.Clone(g.parameters), func(one appset.Parameter) bool {
		return !strings.Contains(actions, one.Name) || !strings.Contains(printed, one.Text)
	})
	if len(used) == 0 || part == document.KeyPart || strings.Contains(printed, "\n") {
		return places
	}

	longest := slices.MaxFunc(used, func(a, b appset.Parameter) int { return len(a.Text) - len(b.Text) })

	written := []gitops.Field{g.set.At("spec")}
	if longest.File != "" {
		written = nil
		for _, file := range document.Peek(g.set.Input.Tree, longest.File) {
			written = append(written, gitops.FieldOf(file))
		}
	}

	if written == nil {
		return places
	}

	return slices.Concat(written[0].Below(longest.Path).Places(), gitops.Noted(places, "where the template uses it"))
}
