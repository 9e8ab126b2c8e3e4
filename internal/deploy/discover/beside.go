package discover

import (
	"context"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// valuesName matches the files, from a chart's directory, that hold its values for one environment.
var valuesName = regexp.MustCompile(`^(values[-_./][^/]+|[^/]+[-_.]values)\.ya?ml$`)

// foundReleases follows the charts that nothing deploys to the Applications that they print, and returns their other releases.
func (g *graph) foundReleases() []*task {
	roots := maps.Clone(g.charts)

	// A hook may name only the file of values.
	for _, one := range g.entries {
		if dir := g.chartBeside(one); dir != "" && roots[dir].path == "" {
			roots[dir] = root{path: g.input().Name(dir), reach: byFile}
		}
	}

	leading, others := map[string]root{}, map[string]root{}

	for _, dir := range slices.Sorted(maps.Keys(roots)) {
		switch chart := roots[dir]; {
		case g.read[dir] && !chart.hasOnlyDefaults || g.isForeignRoot(dir, chart):
		case !g.NoBuild && g.leads(&deploy.Node{Kind: deploy.Release, Root: dir}):
			leading[dir] = chart
		default:
			others[dir] = chart
		}
	}

	rendered := map[string]bool{}

	return append(g.followFound(g.releasesOf(leading, rendered), rendered), g.releasesOf(others, rendered)...)
}

// followFound deploys the found releases that print Applications, and returns the others. It adds to rendered the charts and the
// files of values that are rendered on the way. A chart that another of these deploys waits for that one.
func (g *graph) followFound(releases []*task, rendered map[string]bool) []*task {
	// A Flux object names its source without a URL, so nothing shows that a found chart means this repository.
	isOfFlux := func(doc document.Document) bool { return gitops.KindOf(doc) < gitops.Application }
	parents := slices.DeleteFunc(slices.Clone(releases), func(one *task) bool {
		return one.declarations() == nil || slices.ContainsFunc(one.declarations(), isOfFlux)
	})

	guessing, isInner := &gitops.Checkout{Input: g.input(), Builder: g.Builder, Charts: g.Charts, Sources: g.Sources, BuildOptions: g.BuildOptions}, map[string]bool{}
	guessing.Charts.Found = guessChart()

	for _, one := range parents {
		one.by = g.parentOf(one)
		one.by.Checkout = guessing

		for _, doc := range one.declarations() {
			child := *one.by
			child.Field = gitops.FieldOf(doc)

			for _, node := range g.nodesOf(child) {
				isInner[node.Root] = isInner[node.Root] || node.Root != one.Root
			}
		}
	}

	for _, takesInner := range []bool{false, true} {
		g.waiting = slices.DeleteFunc(slices.Clone(parents), func(one *task) bool { return isInner[one.Root] != takesInner || rendered[one.source()] })
		before := len(g.checked)
		g.drain()

		for _, one := range g.checked[before:] {
			for _, file := range append(slices.Clip(one.Inputs), one.Root) {
				rendered[file] = rendered[file] || one.by.Lineage != nil && one.output.Files != nil
			}
		}
	}

	return slices.DeleteFunc(releases, func(one *task) bool { return one.by != nil || rendered[one.source()] })
}

// source returns the real path of a found release's file of values, or of its chart if it has only the defaults.
func (one *task) source() string { return append(slices.Clip(one.Inputs), one.Root)[0] }

// releasesOf renders charts with their defaults, unless they are rendered already, and with each file of values beside them.
func (g *graph) releasesOf(charts map[string]root, rendered map[string]bool) (found []*task) {
	for _, dir := range slices.Sorted(maps.Keys(charts)) {
		chart := charts[dir]
		deployment := helm.Deployment{Chart: chart.path, Release: g.release, Found: guessChart()}
		deployment.Release.Values = nil
		beside, defaults := g.valuesBeside(chart.path), leavesOf(document.Peek(g.input().Tree, filepath.Join(chart.path, "values.yaml")))
		deployment.Found.NeedsValues = len(beside) > 0

		if !chart.hasOnlyDefaults && !rendered[dir] && !isAlwaysFilled(defaults, beside) {
			found = append(found, g.releaseOf(dir, deploy.Found, deployment))
		}

		for _, name := range slices.Sorted(maps.Keys(beside)) {
			found = append(found, g.layered(dir, deployment, name, openKeys(defaults, beside)))
		}
	}

	found = slices.DeleteFunc(found, func(one *task) bool { return one.Asked == deploy.Unasked })
	g.renderAll(found)

	// Defaults that render only with a file on top are not meant to be installed alone.
	isMade := map[string]bool{}
	for _, one := range found {
		isMade[one.Root] = isMade[one.Root] || one.output.IsMade
	}

	return slices.DeleteFunc(found, func(one *task) bool { return one.Inputs == nil && !one.output.IsMade && isMade[one.Root] })
}

// chartBeside returns the real path of the chart that a named file of values lies in, or "".
func (g *graph) chartBeside(one *entry) string {
	for _, dir := range []string{filepath.Dir(one.real), filepath.Dir(filepath.Dir(one.real))} {
		if below, _ := filepath.Rel(dir, one.real); one.isNamed && !one.isOwned && valuesName.MatchString(filepath.ToSlash(below)) && helm.IsChart(g.input().Tree, dir) {
			return dir
		}
	}

	return ""
}

// leaves holds the scalars, lists and empty maps of a file of values, by their dotted keys.
type leaves map[string]*ast.Term

func leavesOf(docs []document.Document) leaves {
	all := leaves{}

	var add func(path fieldpath.Path, term *ast.Term)

	add = func(path fieldpath.Path, term *ast.Term) {
		if object := terms.Object(term); object.Len() > 0 {
			object.Foreach(func(key, value *ast.Term) { add(append(slices.Clip(path), key), value) })
		} else if len(path) > 0 {
			all[path.String()] = term
		}
	}

	for _, doc := range docs {
		if doc.Class != document.Unreadable {
			add(nil, ast.NewTerm(doc.Value))
		}
	}

	return all
}

// valuesBeside returns a chart's files of values by name, without those that are deployed, encrypted, schemas, or another tool's templates.
func (g *graph) valuesBeside(chart string) map[string]leaves {
	tree, beside := g.input().Tree, map[string]leaves{}

	for _, dir := range []string{".", "values"} {
		listed, _ := tree.ReadDir(filepath.Join(chart, dir))
		for _, file := range listed {
			name := filepath.Join(chart, dir, file.Name())
			realPath, _ := tree.Resolve(name)

			if !valuesName.MatchString(filepath.ToSlash(filepath.Join(dir, file.Name()))) || g.read[realPath] || !g.IsFile(name) || g.input().Ignores(name) {
				continue
			}

			docs := document.Peek(tree, name)
			_, loads := helm.Merge(tree, []helm.Layer{helm.File(name, finding.Location{})})

			if values := leavesOf(docs); loads && len(values) > 0 && !slices.ContainsFunc(docs, isNoValues) {
				beside[name] = values
			}
		}
	}

	return beside
}

func isNoValues(doc document.Document) bool {
	return doc.Class == document.Object || doc.IsFromSOPS() || doc.Text("$schema") != ""
}

func isEmpty(term *ast.Term) bool {
	return terms.IsAbsent(term) || isBlank(term.Value) || term.Equal(ast.ArrayTerm()) || term.Equal(ast.ObjectTerm())
}

// isAlwaysFilled reports whether every file fills in one and the same empty default, so that the chart is never installed without it.
func isAlwaysFilled(defaults leaves, beside map[string]leaves) bool {
	all := slices.Collect(maps.Values(beside))

	for key, value := range defaults {
		if len(all) > 0 && isEmpty(value) && !slices.ContainsFunc(all, func(file leaves) bool { return isEmpty(file[key]) }) {
			return true
		}
	}

	return false
}

// openKeys returns those that another layer may set: the empty defaults, and what any of the files sets.
func openKeys(defaults leaves, beside map[string]leaves) []string {
	open := maps.Clone(defaults)
	maps.DeleteFunc(open, func(_ string, value *ast.Term) bool { return !isEmpty(value) })

	for _, file := range beside {
		maps.Copy(open, file)
	}

	return slices.Sorted(maps.Keys(open))
}

// layered returns the release for one file of values. It may be one of several layers, so the open keys are unknown unless it sets them.
func (g *graph) layered(dir string, deployment helm.Deployment, name string, open []string) *task {
	gap := finding.UnknownValues.At(finding.Location{File: name}, "it may be only one of the release's files of values")

	for _, key := range open {
		deployment.Release.Values = append(deployment.Release.Values, helm.Unknown(key, gap))
	}

	below, _ := filepath.Rel(deployment.Chart, name)
	deployment.Scope = deployment.Chart + " (" + filepath.ToSlash(below) + ")"
	deployment.Release.Values = append(deployment.Release.Values, helm.File(name, finding.Location{}))

	one := g.releaseOf(dir, deploy.Found, deployment)
	render := one.Render

	// The gap is a guess, so it is counted only where it hides a finding.
	one.Render = func(ctx context.Context, target *cluster.Target) deploy.Output {
		output := render(ctx, target)
		output.Unchecked = slices.DeleteFunc(output.Unchecked, func(left finding.Unchecked) bool { return left.Message == gap.Message })

		return output
	}

	return one
}
