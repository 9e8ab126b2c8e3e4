package argo

import (
	"context"
	"path"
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
func Set(set gitops.Declaration) *deploy.Node {
	if !set.At("spec", "template").Exists() {
		return nil
	}

	return &deploy.Node{Render: func(ctx context.Context, _ *cluster.Target) deploy.Output { return expand(ctx, set) }}
}

func expand(ctx context.Context, set gitops.Declaration) (output deploy.Output) {
	spec := set.At("spec")

	expansion, err := appset.Expand(ctx, appset.Request{Spec: terms.JSON(spec.Term.Value), Directories: directoriesFor(ctx, set)}, set.Charts.Sandbox)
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

			doc.File, doc.Stage, doc.Notes = set.Doc.File, document.Built, document.Notes{}
			doc.Origin = generated{set: set, parameters: app.Parameters}
			output.Documents = append(output.Documents, withGaps(doc, set))
		}
	}

	return output
}

// withGaps gives a generated Application those of its template, and one at each value that still holds an action.
func withGaps(app document.Document, set gitops.Declaration) document.Document {
	template := set.At("spec", "template")

	for _, path := range fieldpath.Where(app.Value, func(_, value *ast.Term) bool { return strings.Contains(terms.Text(value), "{{") }) {
		// In a chart's values, an action may be meant for Helm.
		if !strings.Contains(path.String(), ".helm.values") {
			app = app.With(document.Gap{Path: path, IsGuess: true, Unchecked: set.Gap(finding.UnknownValues, template, "a parameter of its template has no value")})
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

// directoriesFor lists the repository's directories, under the URL of each git generator that means this repository.
func directoriesFor(ctx context.Context, set gitops.Declaration) map[string][]string {
	generators, repo := set.At("spec", "generators"), set.Repository()
	byURL := map[string][]string{}

	if !generators.Exists() {
		return nil
	}

	for _, at := range fieldpath.Where(generators.Term.Value, func(key, value *ast.Term) bool {
		return terms.Text(key) == "git" && terms.At(value, "directories") != nil
	}) {
		git := generators.Below(at)
		url := git.At("repoURL").Text()

		if repo.Match(url) == gitops.NoMatch || pinned.MatchString(git.At("revision").Text()) {
			continue
		}

		for _, root := range repo.Roots {
			dirs := set.Directories(ctx, root)

			if slices.ContainsFunc(git.At("directories").Items(), func(entry gitops.Field) bool {
				pattern := action.ReplaceAllString(entry.At("path").Text(), "*")
				// A bare * matches in any repository, so it is no evidence.
				isEvidence := repo.Match(url) == gitops.Exact || strings.Trim(pattern, "*/") != ""

				return isEvidence && slices.ContainsFunc(dirs, func(dir string) bool {
					matches, _ := path.Match(pattern, dir)

					return matches
				})
			}) {
				byURL[url] = dirs

				break
			}
		}
	}

	return byURL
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
	if patch := g.set.At("spec", "templatePatch"); !template.Exists() && patch.Exists() && gitops.FieldOf(doc).Below(path).Exists() {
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

	return slices.Concat(g.set.At("spec").Below(longest.Path).Places(), gitops.Noted(places, "where the template uses it"))
}
