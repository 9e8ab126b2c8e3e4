package gitops

import (
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops/appset"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

var action = regexp.MustCompile(`\{\{.*?\}\}`)

// planSet expands an ApplicationSet. Its Applications are deployed in turn, as any that a build produces.
func (r *run) planSet(set declaration) []*deployment {
	spec := set.at("spec")
	if !spec.at("template").exists() {
		return nil
	}

	if r.expanded >= maxDeployments {
		r.leaveOut(tooMany, set.field, "it was not expanded, since more than %d deployments are declared", maxDeployments)

		return nil
	}

	expansion, err := appset.Expand(r.ctx, appset.Request{Spec: toJSON(spec.term.Value), Directories: r.directoriesFor(set)}, r.Sandbox)
	if err != nil {
		r.leaveOut(unsupported, spec.at("template"), "it was not expanded: %v", err)

		return nil
	}

	r.expanded += len(expansion.Applications)

	for _, left := range expansion.LeftOut {
		r.leaveOut(unsupported, spec.below(left.Path), "%s", left.Reason)
	}

	for _, failed := range expansion.Failures {
		r.fail(argoBuild, spec.below(failed.Path), "%s", failed.Reason)
	}

	var batch deploy.Batch

	if len(expansion.Unexpanded) > 0 {
		var notes document.GitOpsNotes

		for _, left := range expansion.Unexpanded {
			notes.Unexpanded = append(notes.Unexpanded, document.Unexpanded{
				Path: spec.below(left.Path).path, Action: left.Reason, GoTemplate: spec.at("goTemplate").isTrue(),
			})
		}

		batch.Documents = append(batch.Documents, noteOn(spec, document.Notes{GitOps: notes}))
	}

	for _, app := range expansion.Applications {
		for _, doc := range document.Read("application.json", app.Object) {
			if namespace := set.at("metadata", "namespace"); namespace.isText() {
				doc.Value = replaced(ast.NewTerm(doc.Value), fieldpath.New("metadata", "namespace"), namespace.term).Value
			}

			doc.File, doc.Stage, doc.Notes = set.doc.File, document.Built, document.Notes{}
			doc.Origin = generated{set: set, parameters: app.Parameters}
			batch.Documents = append(batch.Documents, doc.Suppress(leftToFill(doc, spec.at("template"))...))
		}
	}

	return []*deployment{{
		parent: set,
		build:  func() deploy.Batch { return batch },
		finish: func(built deploy.Batch) deploy.Batch { return built },
	}}
}

// leftToFill returns the paths of a generated Application that are unknown in the template, or still hold an action.
func leftToFill(app document.Document, template field) []fieldpath.Path {
	paths := slices.DeleteFunc(
		fieldpath.Where(app.Value, func(_, value *ast.Term) bool { return strings.Contains(terms.Text(value), "{{") }),
		// In a chart's values, an action may be meant for Helm.
		func(path fieldpath.Path) bool { return strings.Contains(path.String(), ".helm.values") },
	)

	for _, path := range template.doc.Notes.Suppressed {
		if path.HasPrefix(template.path) {
			paths = append(paths, path[len(template.path):])
		}
	}

	return paths
}

// directoriesFor lists the repository's directories, under the URL of each git generator that means this repository.
func (r *run) directoriesFor(set declaration) map[string][]string {
	generators, repo := set.at("spec", "generators"), r.repositoryOf(set.anchor)
	byURL := map[string][]string{}

	if !generators.exists() {
		return nil
	}

	for _, at := range fieldpath.Where(generators.term.Value, func(key, value *ast.Term) bool {
		return terms.Text(key) == "git" && terms.At(value, "directories") != nil
	}) {
		git := generators.below(at)
		url := git.at("repoURL").text()

		if repo.kinship(url) == foreign || pinned.MatchString(git.at("revision").text()) {
			continue
		}

		for _, root := range repo.roots {
			dirs := r.directoriesOf(root)

			if slices.ContainsFunc(git.at("directories").items(), func(entry field) bool {
				pattern := action.ReplaceAllString(entry.at("path").text(), "*")
				// A bare * matches in any repository, so it is no evidence.
				isEvidence := repo.kinship(url) == certain || strings.Trim(pattern, "*/") != ""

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

// directoriesOf lists those that Argo CD's git generator sees: all but the hidden ones.
func (r *run) directoriesOf(root string) []string {
	if dirs, isKnown := r.directories[root]; isKnown {
		return dirs
	}

	r.directories[root] = nil

	r.input.Tree.Walk(r.ctx, root, func(dir string, entry fs.DirEntry) bool {
		if !entry.IsDir() || strings.HasPrefix(filepath.Base(dir), ".") {
			return false
		}

		below, _ := filepath.Rel(root, dir)
		r.directories[root] = append(r.directories[root], filepath.ToSlash(below))

		return true
	})

	return r.directories[root]
}

// generated is the origin of an Application that an ApplicationSet makes.
type generated struct {
	set        declaration
	parameters []appset.Parameter
}

// Scope implements document.Origin.
func (g generated) Scope() string { return g.set.scope() }

// Locate implements document.Origin. A value is last written by the longest parameter that its template names and prints.
func (g generated) Locate(doc document.Document, path fieldpath.Path, part document.Part) []finding.Location {
	if path.String() == "metadata.namespace" {
		return g.set.at("metadata", "namespace").places()
	}

	template := g.set.at("spec", "template").below(path)
	if patch := g.set.at("spec", "templatePatch"); !template.exists() && patch.exists() && fieldOf(doc).below(path).exists() {
		template = patch
	}

	places := g.set.doc.Origin.Locate(g.set.doc, template.path, part)
	actions, printed := strings.Join(action.FindAllString(template.text(), -1), ""), fieldOf(doc).below(path).text()

	used := slices.DeleteFunc(slices.Clone(g.parameters), func(one appset.Parameter) bool {
		return !strings.Contains(actions, one.Name) || !strings.Contains(printed, one.Text)
	})
	if len(used) == 0 || part == document.KeyPart || strings.Contains(printed, "\n") {
		return places
	}

	longest := slices.MaxFunc(used, func(a, b appset.Parameter) int { return len(a.Text) - len(b.Text) })

	return slices.Concat(g.set.at("spec").below(longest.Path).places(), noted(places, "where the template uses it"))
}
