package discover

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/argo"
	"github.com/fleetvet/fleetvet/internal/deploy/flux"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// These limit one run, since a build can declare further builds without end.
const (
	maxDeployments = 5000
	maxDepth       = 20
)

// declarations is the part of the graph that follows Flux and Argo CD.
type declarations struct {
	// declared holds the objects that deploy something as their files have them, by real path.
	declared map[string][]document.Document
	// leading holds the files that may say where something else is deployed from, or what its cluster admits.
	leading map[string]bool
	// substitutes says that Flux fills in variables somewhere in the repository.
	substitutes bool

	// followed holds the files whose objects have been deployed, or produced by a build.
	followed map[string]bool
	// expanded counts the Applications of all sets, which are held before any of them is deployed.
	expanded int
	clusters map[string]*gitops.Cluster
	// searched holds the clusters whose directories have been searched for ConfigMaps and Secrets.
	searched map[*gitops.Cluster]bool
	// waiting holds the nodes to render. postponed holds those that are rendered only if another needs their objects.
	waiting, postponed []*task
}

// note records the Flux and Argo CD objects of a file.
func (g *graph) note(one *entry) {
	for _, doc := range one.objects {
		leads := gitops.KindOf(doc) != gitops.HelmRelease || doc.Text("spec", "chart", "spec", "sourceRef", "kind") == "GitRepository" ||
			doc.Text("spec", "chartRef", "kind") == "HelmChart" ||
			strings.Contains(doc.Text("spec", "chart", "spec", "chart")+doc.Text("spec", "chartRef", "name"), "agones") ||
			len(g.LocalSources) > 0 || one.isAround && g.feeds(flux.Needs(gitops.Declaration{Field: gitops.FieldOf(doc)}))
		g.leading[one.real], g.IsPartial = g.leading[one.real] || leads, g.IsPartial || one.isAround
		g.substitutes = g.substitutes || gitops.FieldOf(doc).At("spec", "postBuild").Exists()

		if !gitops.IsDeclaration(doc) {
			g.Sources[doc.Name()] = append(g.Sources[doc.Name()], doc)
		} else if !one.isAround || leads {
			g.declared[one.real] = append(g.declared[one.real], doc)
		}
	}
}

// follow deploys the declarations from their roots, and those that they produce in turn.
func (g *graph) follow() {
	g.followed, g.Declarations = map[string]bool{}, map[string]gitops.Declaration{}
	g.clusters, g.searched = map[string]*gitops.Cluster{}, map[*gitops.Cluster]bool{}

	// A stream lies in no repository, so its paths lead nowhere.
	for _, file := range slices.Sorted(maps.Keys(g.declared)) {
		if g.NoBuild || g.byReal[file].data != nil {
			g.readInstalls(g.declared[file], file)
			delete(g.declared, file)
		}
	}

	for roots := g.newRoots(); g.ctx.Err() == nil && roots.planNext(); {
		g.drain()
	}
}

// drain renders the nodes that are planned, and those that follow from them.
func (g *graph) drain() {
	for wave := g.nextWave(); wave != nil && g.ctx.Err() == nil; wave = g.nextWave() {
		g.renderAll(wave)

		for _, one := range wave {
			g.complete(one)
		}
	}
}

// nodesOf plans a declaration, and renders nothing.
func (g *graph) nodesOf(by gitops.Declaration) (nodes []*deploy.Node) {
	switch gitops.KindOf(by.Doc) {
	case gitops.Kustomization:
		nodes = append(nodes, flux.Kustomization(g.ctx, by))
	case gitops.HelmRelease:
		nodes = append(nodes, flux.HelmRelease(g.ctx, by))
	case gitops.Application:
		nodes = argo.Application(g.ctx, by)
	case gitops.ApplicationSet:
		nodes = append(nodes, argo.Set(g.ctx, by))
	case gitops.Source, gitops.Other:
	}

	return slices.DeleteFunc(nodes, func(node *deploy.Node) bool { return node == nil })
}

// readInstalls learns how Agones is installed from declarations that are not followed.
func (g *graph) readInstalls(docs []document.Document, anchor string) {
	if !slices.ContainsFunc(docs, gitops.IsDeclaration) {
		return
	}

	near := &gitops.Cluster{Dir: filepath.Dir(anchor), Name: "."}
	near.Learn(docs...)

	for _, doc := range docs {
		if kind := gitops.KindOf(doc); kind != gitops.HelmRelease && kind != gitops.Application {
			continue
		}

		for _, node := range g.nodesOf(gitops.Declaration{Field: gitops.FieldOf(doc), Checkout: g.Checkout, Cluster: near, Anchor: anchor}) {
			if node.InstallsAgones {
				g.searchLoose(near)
				g.Installs = append(g.Installs, node.Render(g.ctx, g.target).Installs...)
			}
		}
	}
}

// plan queues the nodes of a declaration. Its parent is the node that produced it, or nil.
func (g *graph) plan(by gitops.Declaration, parent *task, evidence deploy.Evidence) {
	if !g.start(&by, parent) {
		return
	}
	isSet := gitops.KindOf(by.Doc) == gitops.ApplicationSet

	nodes := []*deploy.Node{by.LeftOut(deploy.Part, finding.TooLarge, by.Field, "more than %d deployments are declared, or they nest more than %d deep", maxDeployments, maxDepth)}
	if len(g.Declarations) <= maxDeployments && len(by.Lineage) <= maxDepth && (!isSet || g.expanded < maxDeployments) {
		nodes = g.nodesOf(by)
	}

	for _, node := range nodes {
		one := &task{Node: node, by: &by}
		node.Evidence = evidence
		g.markRead(node)

		switch g.ask(one, parent); {
		case node.Kind == deploy.Release && g.isGiven(node.Root):
			// The values of the command line replace those of every deployment.
		case isSet:
			g.renderAll([]*task{one})
			g.expanded, g.waiting = g.expanded+len(one.output.Documents), append(g.waiting, one)
		case node.Asked != deploy.Unasked || node.InstallsAgones || g.leads(node):
			g.waiting = append(g.waiting, one)
		default:
			g.postponed = append(g.postponed, one)
			g.markFollowed(node)
		}
	}
}

// leads reports whether a node may produce a declaration that deploys something of this repository, or a policy that applies to it.
func (g *graph) leads(node *deploy.Node) bool {
	if _, isKnown := g.leading[node.Root]; !isKnown && node.Kind == deploy.Release && node.Root != "" {
		g.leading[node.Root] = false

		g.input().Tree.Walk(g.ctx, node.Root, func(path string, _ fs.DirEntry) bool {
			text, _ := deploy.ReadText(g.input().Tree, path)
			g.leading[node.Root] = g.leading[node.Root] || gitops.IsMentioned(text) || cluster.MentionsPolicy(text)

			return !g.leading[node.Root]
		})
	}

	return node.Root != "" && g.leading[node.Root] || slices.ContainsFunc(node.Inputs, func(file string) bool { return g.leading[file] })
}

func (g *graph) markRead(node *deploy.Node) {
	for _, file := range append(slices.Clip(node.Inputs), node.Root) {
		g.read[file] = true
	}
}

func (g *graph) markFollowed(node *deploy.Node) {
	for _, file := range node.Inputs {
		g.followed[file] = true
	}
}

// nextWave takes the nodes that can be rendered now. If all wait for some object, it gives up waiting for those that
// declare others, which may produce what the rest need, and then for the other builds. Releases come last.
func (g *graph) nextWave() (wave []*task) {
	isBuild := func(one *task) bool { return one.Kind != deploy.Release }
	take := func(mayGo func(*task) bool) bool {
		for _, one := range g.waiting {
			if mayGo(one) {
				wave = append(wave, one)
			}
		}

		g.waiting = slices.DeleteFunc(g.waiting, mayGo)

		return wave != nil
	}

	if take(func(one *task) bool { return isBuild(one) && missing(one) == nil }) {
		return wave
	}

	if resumed := g.resume(); resumed != nil {
		return resumed
	}

	_ = take(func(one *task) bool { return isBuild(one) && g.leads(one.Node) }) || take(isBuild) || take(func(*task) bool { return true })

	for _, one := range wave {
		if missing(one) != nil {
			g.searchLoose(one.by.Cluster)
		}
	}

	return wave
}

// missing returns what a node needs, and its cluster does not have yet.
func missing(one *task) (refs []finding.Ref) {
	for _, ref := range one.Needs {
		if _, isFound := one.by.Cluster.Find(ref); !isFound {
			refs = append(refs, ref)
		}
	}

	return refs
}

// resume takes the postponed builds that may produce what a waiting node needs.
func (g *graph) resume() (resumed []*task) {
	wanted := map[*gitops.Cluster][]string{}

	for _, one := range g.waiting {
		for _, ref := range missing(one) {
			if !slices.Contains(wanted[one.by.Cluster], ref.Name) {
				wanted[one.by.Cluster] = append(wanted[one.by.Cluster], ref.Name)
			}
		}
	}

	g.postponed = slices.DeleteFunc(g.postponed, func(one *task) bool {
		isNeeded := one.Kind != deploy.Release && slices.ContainsFunc(wanted[one.by.Cluster], func(name string) bool { return g.mayDefine(one.Inputs, name) })
		if isNeeded {
			resumed = append(resumed, one)
		}

		return isNeeded
	})

	return resumed
}

// searchLoose lets a cluster learn the ConfigMaps and Secrets that lie in its directory, outside any kustomization.
func (g *graph) searchLoose(c *gitops.Cluster) {
	if g.searched[c] {
		return
	}

	g.searched[c] = true
	loose := map[finding.Ref][]document.Document{}

	for _, one := range g.entries {
		isBuilt := func(dir string) bool { return files.IsWithin(c.Dir, dir) && g.Builder.HasKustomization(dir) }
		if one.isDir || one.isOwned || one.guess != nil || !deploy.IsManifestName(one.path) || !files.IsWithin(c.Dir, one.real) ||
			g.input().Ignores(one.path) || slices.ContainsFunc(files.Above(one.real), isBuilt) {
			continue
		}

		if text, _ := deploy.ReadText(g.input().Tree, one.path); bytes.Contains(text, []byte("ConfigMap")) || bytes.Contains(text, []byte("Secret")) {
			for _, doc := range document.Peek(g.input().Tree, one.path) {
				ref := gitops.Ref(doc.Kind(), doc.Namespace(), doc.Name())
				loose[ref] = append(loose[ref], doc)
			}
		}
	}

	for ref, docs := range loose {
		if _, isBuilt := c.Find(ref); !isBuilt && len(docs) == 1 {
			c.Learn(docs...)
		}
	}
}

// complete keeps a node's output, and plans its further steps and what its objects declare.
func (g *graph) complete(one *task) {
	g.keep(one)
	one.by.Cluster.Learn(slices.Concat(one.output.Provides, one.output.Documents)...)

	for _, step := range one.output.Nodes {
		if !step.IsDeferred {
			step.Evidence, step.Asked = one.Evidence, one.Asked
			g.waiting = append(g.waiting, &task{Node: step, by: one.by, changesAll: one.changesAll})
		}
	}

	for _, doc := range one.output.Documents {
		if gitops.IsDeclaration(doc) && !g.NoBuild {
			child := *one.by
			child.Field, child.HasParent = gitops.FieldOf(doc), true
			g.plan(child, one, one.Evidence)
		}
	}

	if slices.ContainsFunc(one.output.Documents, func(doc document.Document) bool { return doc.Class == document.Object }) {
		g.markFollowed(one.Node)
	}
}

// start gives a declaration a scope of its own. It returns false for one that produces itself, or repeats an earlier one.
func (g *graph) start(by *gitops.Declaration, parent *task) bool {
	if by.Namesake = ""; slices.Contains(by.Lineage, by.Scope()) {
		return false
	}

	by.Lineage = append(slices.Clip(by.Lineage), by.Scope())

	for first, isTaken := g.Declarations[by.Scope()]; isTaken; first, isTaken = g.Declarations[by.Scope()] {
		if first.Doc.Value.Compare(by.Doc.Value) == 0 {
			return false
		}

		if at := by.Doc.Locate(nil); by.Namesake == "" && parent != nil && parent.by != nil && parent.by.Lineage != nil {
			by.Namesake = " of " + parent.by.Doc.Title()
		} else {
			by.Namesake += fmt.Sprintf(" at %s:%d", at.File, at.Line)
		}
	}

	g.Declarations[by.Scope()] = *by

	return true
}
