package discover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/deploy/kudo"
	"github.com/fleetvet/fleetvet/internal/deploy/kustomize"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
)

var errNoChart = errors.New("--values and --set are for a chart that is named as a path, and none is")

// tops returns the nodes of the kustomizations that no other includes.
func (g *graph) tops() []*task {
	for _, dir := range g.topDirs[len(g.topTasks):] {
		// "." only says where to look.
		isNamed := slices.ContainsFunc(append(g.Builder.Files(dir)[:1:1], dir), func(path string) bool {
			return g.byReal[path] != nil && g.byReal[path].isNamed && g.byReal[path].path != "."
		})

		evidence := deploy.Found
		if isNamed {
			evidence = deploy.Declared
		}

		one := &task{Node: g.Builder.Node(dir, kustomize.Request{WhyAbsent: whyAbsent(g.input().Tree, evidence), WarnsOfVariables: !g.substitutes})}
		one.Evidence = evidence
		g.ask(one, nil)
		g.topTasks = append(g.topTasks, one)
	}

	return g.topTasks
}

// followCharts deploys the releases that the command line, a helmfile or the configuration declares, and what those declare in turn.
func (g *graph) followCharts() error {
	for _, one := range g.entries {
		if one.isNamed && !one.isDir && !one.isOwned && files.IsArchive(one.path) && !g.input().Ignores(one.path) {
			g.charts[one.real], one.isOwned = root{path: one.path, reach: byName}, true
		}
	}

	if len(g.release.Values) > 0 && !slices.ContainsFunc(slices.Collect(maps.Keys(g.charts)), g.isGiven) {
		return errNoChart
	}

	g.followHelmfiles()

	for _, environment := range g.Environments {
		one, err := g.environment(environment)
		if err != nil {
			return err
		}

		if (one.Asked != deploy.Unasked || g.leads(one.Node)) && !g.isGiven(one.Root) && !g.input().Ignores(environment.Chart) {
			g.waiting = append(g.waiting, one)
		}
	}

	for _, dir := range slices.Sorted(maps.Keys(g.charts)) {
		if deployment := (helm.Deployment{Chart: g.charts[dir].path, Release: g.release}); g.isGiven(dir) {
			g.waiting = append(g.waiting, g.releaseOf(dir, deploy.Declared, deployment))
		} else if deployment.Release.Values = nil; g.charts[dir].reach == byName && !g.read[dir] {
			g.charts[dir] = root{path: deployment.Chart, reach: byName, hasOnlyDefaults: true}
			g.waiting = append(g.waiting, g.releaseOf(dir, deploy.Declared, deployment))
		}
	}

	g.renderAll(g.waiting)

	for _, one := range g.waiting {
		one.by = g.parentOf(one)
	}

	g.drain()

	return nil
}

// parentOf returns what the declarations that a rendered release prints start from. Each release has a cluster
// of its own, since the environments of a chart repeat the same names.
func (g *graph) parentOf(release *task) *gitops.Declaration {
	parent := &gitops.Declaration{Checkout: g.Checkout, Cluster: &gitops.Cluster{Dir: release.Root}, Anchor: filepath.Join(release.Root, "Chart.yaml")}
	if printed := release.declarations(); printed != nil {
		parent.Cluster.Name = printed[0].Origin.Scope()
	}

	return parent
}

func (one *task) declarations() (printed []document.Document) {
	for _, doc := range one.output.Documents {
		if gitops.IsDeclaration(doc) {
			printed = append(printed, doc)
		}
	}

	return printed
}

// undeclared returns the builds, releases and packages that nothing deploys.
func (g *graph) undeclared() (found []*task) {
	isLeftOut := func(top *task) bool { return g.NoBuild || top.Asked == deploy.Unasked || g.read[top.Inputs[0]] }
	found = slices.DeleteFunc(slices.Clone(g.tops()), isLeftOut)

	// A chart of a build's helmCharts is checked with the values that it gives.
	for _, top := range found {
		for _, input := range top.Inputs {
			g.read[input] = g.read[input] || g.charts[input].path != ""
		}
	}

	// What a found chart prints may deploy some of those builds.
	releases := g.foundReleases()
	found = append(slices.DeleteFunc(found, isLeftOut), releases...)

	for _, dir := range slices.Sorted(maps.Keys(g.packages)) {
		if path := g.packages[dir].path; !g.isForeignRoot(dir, g.packages[dir]) {
			found = append(found, &task{Node: &deploy.Node{
				Kind: deploy.Release, Evidence: deploy.Declared, Asked: deploy.Wholly, Root: dir,
				Render: func(ctx context.Context, _ *cluster.Target) deploy.Output {
					return kudo.Render(ctx, g.input(), path, g.Sandbox)
				},
			}})
		}
	}

	return found
}

// isGiven reports whether a chart gets the values of the command line: it is named, or one of its files is.
func (g *graph) isGiven(dir string) bool {
	return len(g.release.Values) > 0 && g.charts[dir].reach >= byFile
}

// isForeignRoot counts a chart or a package that lies among test data or the like.
func (g *graph) isForeignRoot(dir string, found root) bool {
	row := g.guessAbove(&entry{real: dir})
	if row == nil || found.reach > byWalk {
		return false
	}

	g.count(row.of(found.path))

	return true
}

func (g *graph) releaseOf(dir string, evidence deploy.Evidence, deployment helm.Deployment) *task {
	one := &task{Node: &deploy.Node{
		Kind: deploy.Release, Evidence: evidence, Root: dir,
		Render: func(ctx context.Context, target *cluster.Target) deploy.Output {
			return g.Charts.Render(ctx, target, deployment)
		},
	}}

	for _, layer := range deployment.Release.Values {
		if realPath, err := g.input().Tree.Resolve(layer.File()); err == nil && layer.File() != "" {
			one.Inputs = append(one.Inputs, realPath)
		}
	}

	g.ask(one, nil)
	g.markRead(one.Node)

	return one
}

// environment returns the node of a release that the configuration declares.
func (g *graph) environment(declared config.Environment) (*task, error) {
	dir, err := g.input().Tree.Resolve(declared.Chart)
	if err != nil {
		return nil, fmt.Errorf("%s:%d: charts: %w", declared.At.File, declared.At.Line, err)
	}

	release := helm.Release{
		Name: cmp.Or(declared.ReleaseName, g.release.Name), Namespace: cmp.Or(declared.Namespace, g.release.Namespace), APIVersions: declared.APIVersions,
	}

	for _, file := range declared.ValueFiles {
		release.Values = append(release.Values, helm.File(file.Name, file.At))
	}

	if declared.Values != nil {
		release.Values = append(release.Values, helm.Inline(declared.Document, declared.Values))
	}

	one := g.releaseOf(dir, deploy.Declared, helm.Deployment{
		Chart: declared.Chart, Scope: declared.Chart + " (" + declared.Name + ")", Release: release,
		At: func() finding.Location { return declared.At },
	})
	if declared.Values != nil && g.input().Covers(declared.At.File) {
		one.Asked = deploy.Wholly
	}

	return one, nil
}

// completeFound keeps a node that nothing declares. If it fails for being a template, that failure is only counted.
func (g *graph) completeFound(one *task) {
	if row := g.guessFailure(one); row != nil {
		left := row.of(g.input().Name(one.Root))
		if one.Kind == deploy.Build {
			left = row.of(g.input().Name(one.Inputs[0]))
		}
		failures := slices.DeleteFunc(one.output.Documents, func(doc document.Document) bool { return doc.Notes.Failure == nil })
		*one.output = deploy.Output{Documents: failures, Unchecked: []finding.Unchecked{left}}.Then(func(doc document.Document) document.Document {
			return doc.WithUnknown(left, nil)
		})

		for _, file := range one.Inputs {
			if part := g.byReal[file]; part != nil && files.IsWithin(one.Root, file) {
				if part.isOfTemplate = true; file == one.Inputs[0] {
					part.guess = row
				}
			}
		}
	}

	if one.Kind == deploy.Release {
		g.readInstalls(one.output.Documents, filepath.Join(one.Root, "Chart.yaml"))

		for _, doc := range one.declarations() {
			one.output.Unchecked = append(one.output.Unchecked, finding.Unsupported.At(finding.Location{File: doc.File},
				"%s: a chart that nothing deploys declares it, so what it deploys is built only if you name the chart", doc.Title()))
		}
	}

	g.keep(one)
}
