// Package gitops builds what Flux and Argo CD would deploy from the repository,
// through the sources of kustomizations and charts.
package gitops

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/deploy/kustomize"
	"github.com/fleetvet/fleetvet/internal/deploy/sandbox"
	"github.com/fleetvet/fleetvet/internal/document"
)

// maxDeployments limits one run, since a build can declare further builds without end.
const maxDeployments = 5000

// Source must claim before the two that it builds through.
type Source struct {
	Builder *kustomize.Builder
	Charts  *helm.Deployments
	Sandbox sandbox.Terms
}

// run is the state of one Claim. Only builds happen on other goroutines.
type run struct {
	Source
	ctx    context.Context //nolint:containedctx // a run is one call of Claim
	input  deploy.Input
	covers func(file string) bool

	// declared holds the Flux and Argo CD objects as their files have them, by real path.
	declared map[string][]document.Document
	// byName holds the same by kind and name.
	byName map[[2]string][]document.Document
	// signposts holds the files that may say where something else is deployed from. It is nil if they are all in the input.
	signposts map[string]bool
	// mentioned says, of the name of a ConfigMap or a Secret, whether the input's files hold it.
	mentioned map[string]bool
	// asked holds the real paths of those files.
	asked []string
	// followed holds the files whose objects have been deployed, or produced by a build.
	followed map[string]bool
	// taken holds the files that are checked here, and by no later source.
	taken map[string]bool
	// started holds the scopes that have been deployed, since a Kustomization often produces itself.
	started      map[string]bool
	clusters     map[string]*cluster
	repositories map[string]*repository
	directories  map[string][]string

	// expanded counts the Applications of all sets, which are held before any of them is deployed.
	expanded int

	units []deploy.Unit
	// locating guards the caches of the documents that were read from files.
	locating sync.Mutex
}

// declaration is a Flux or Argo CD object that deploys something.
type declaration struct {
	field
	cluster *cluster
	// anchor is the real path of a file in the repository that declares it.
	anchor string
	// mayBePatched says that a parent which was not built may give it more variables.
	mayBePatched bool
	// hasParent says that another declaration's build produced it, so its variables have been replaced.
	hasParent bool
	// isAffected says that a file of the input went into one of the builds that led to it.
	isAffected bool
}

// deployment is a declaration on its way. Build may run on any goroutine.
type deployment struct {
	build func() deploy.Batch
	// isReady reports whether the objects that finish needs have been built.
	isReady func() bool
	// finish returns what is deployed, from what was built.
	finish func(deploy.Batch) deploy.Batch

	parent declaration
	// files are those whose objects it produces.
	files []string
	built deploy.Batch
}

// Claim implements deploy.Source.
func (s Source) Claim(ctx context.Context, input deploy.Input, entries []deploy.Entry) (deploy.Claim, error) {
	if s.Builder.NoBuild {
		return deploy.Claim{Rest: entries}, nil
	}

	r := &run{
		Source: s, ctx: ctx, input: input, covers: input.Covers(),
		declared: map[string][]document.Document{}, byName: map[[2]string][]document.Document{},
		followed: map[string]bool{}, taken: map[string]bool{}, started: map[string]bool{},
		clusters: map[string]*cluster{}, repositories: map[string]*repository{},
		directories: map[string][]string{}, mentioned: map[string]bool{},
	}

	s.Builder.Open(ctx, input, entries)

	if r.scan(entries); len(r.declared) == 0 {
		return deploy.Claim{Rest: entries}, ctx.Err()
	}

	for next := r.newRoots(); ctx.Err() == nil; {
		roots, hasMore := next()
		if !hasMore {
			break
		}

		r.deploy(roots)
	}

	rest := slices.DeleteFunc(slices.Clone(entries), func(entry deploy.Entry) bool { return r.taken[entry.Real] })

	return deploy.Claim{Units: r.units, Rest: rest}, ctx.Err()
}

// deploy follows declarations, and those that they produce in turn.
func (r *run) deploy(declarations []declaration) {
	var (
		waiting  []*deployment
		releases []declaration
	)

	for len(declarations)+len(waiting) > 0 && r.ctx.Err() == nil {
		var fresh []*deployment

		for _, one := range declarations {
			if kindOf(one.doc) == helmRelease {
				releases = append(releases, one)
			} else {
				fresh = append(fresh, r.plan(one)...)
			}
		}

		fresh = r.postponeUnneeded(fresh)
		r.buildAll(fresh)

		var ready []*deployment

		ready, waiting = pickReady(append(waiting, fresh...))
		declarations = nil

		for _, one := range ready {
			declarations = append(declarations, r.complete(one)...)
		}
	}

	// They come last, since any build may produce their values.
	for _, release := range releases {
		r.plan(release)
	}
}

// plan returns the builds of a declaration. It hands a chart to the source of charts.
func (r *run) plan(one declaration) []*deployment {
	if r.started[one.scope()] {
		return nil
	}

	if r.started[one.scope()] = true; len(r.started) > maxDeployments {
		r.leaveOut(tooMany, one.field, "more than %d deployments are declared", maxDeployments)

		return nil
	}

	switch kindOf(one.doc) {
	case fluxKustomization:
		return r.planKustomization(one)
	case helmRelease:
		r.planRelease(one)
	case application:
		return r.planApplication(one)
	case applicationSet:
		return r.planSet(one)
	case gitRepository, otherKind:
	}

	return nil
}

func (r *run) buildAll(deployments []*deployment) {
	var workers errgroup.Group

	workers.SetLimit(runtime.GOMAXPROCS(0))

	for _, one := range deployments {
		workers.Go(func() error {
			one.built = one.build()

			return nil
		})
	}

	_ = workers.Wait()

	for _, one := range deployments {
		one.parent.cluster.learn(one.built.Documents)
	}
}

// pickReady returns the deployments that can be finished. If none can, it gives up waiting
// for those that declare others, which may produce what the rest need, and at last for all.
func pickReady(all []*deployment) (ready, waiting []*deployment) {
	for _, mayGo := range []func(*deployment) bool{
		func(one *deployment) bool { return one.isReady == nil || one.isReady() },
		func(one *deployment) bool {
			return slices.ContainsFunc(one.built.Documents, func(doc document.Document) bool { return kindOf(doc) == fluxKustomization })
		},
	} {
		ready, waiting = nil, nil

		for _, one := range all {
			if mayGo(one) {
				ready = append(ready, one)
			} else {
				waiting = append(waiting, one)
			}
		}

		if len(ready) > 0 {
			return ready, waiting
		}
	}

	return all, nil
}

// complete hands a deployment's objects to the checkers, and returns the declarations among them.
func (r *run) complete(one *deployment) []declaration {
	isAffected := r.isAffected(one)
	if !isAffected {
		one.built.Documents = slices.DeleteFunc(one.built.Documents, func(doc document.Document) bool { return !isDeclaration(doc) && !isReferent(doc) })
	}

	batch := one.finish(one.built)
	one.parent.cluster.learn(batch.Documents)

	if isAffected {
		r.units = append(r.units, batch.Unit())
	}

	var children []declaration

	for _, doc := range batch.Documents {
		if isDeclaration(doc) {
			child := one.parent
			child.field, child.hasParent, child.isAffected = fieldOf(doc), true, isAffected
			children = append(children, child)
		}
	}

	if slices.ContainsFunc(batch.Documents, isObject) {
		r.markFollowed(one.files)
	}

	return children
}

func (r *run) markFollowed(realPaths []string) {
	for _, file := range realPaths {
		r.followed[file] = true
	}
}

// scope names what a declaration deploys.
func (d declaration) scope() string {
	if d.cluster.name == "." {
		return d.doc.Title()
	}

	return d.doc.Title() + " in " + d.cluster.name
}
