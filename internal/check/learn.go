package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/cluster/crd"
	"github.com/fleetvet/fleetvet/internal/cluster/install"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
)

// Target returns the cluster as the configuration describes it, with the objects that it already holds.
func Target(ctx context.Context, cfg *config.Config) (*cluster.Target, error) {
	return Options{Config: cfg}.configuredTarget(ctx)
}

func (o Options) configuredTarget(ctx context.Context) (*cluster.Target, error) {
	target := o.Config.Target()

	catalog, err := crd.NewCatalog(o.Input.Tree, o.Config.SchemaLocations, target.Kubernetes.String())
	if err != nil {
		return nil, err
	}

	target.Catalog = catalog

	var all []cluster.Object

	for _, path := range o.Config.Cluster {
		objects, err := o.stored(ctx, target, path)
		if err != nil {
			return nil, fmt.Errorf("reading the cluster's objects: %w", err)
		}

		all = append(all, objects...)
	}

	return target.With(all...), nil
}

// stored reads the objects at a path as it would read input, so the path may be a chart or a kustomization too.
func (o Options) stored(ctx context.Context, target *cluster.Target, path string) ([]cluster.Object, error) {
	if path == deploy.Stdin && (o.Input.Stdin == nil || slices.Contains(o.Input.Paths, path)) {
		return nil, fmt.Errorf("%s means standard input, which cannot be read for the cluster here", path)
	}

	reading := Options{Input: o.Input, Sources: SourceOptions{RenderTime: o.Sources.RenderTime, Store: o.Sources.Store}, Config: &config.Config{}, abort: o.abort}
	reading.Input.Paths = []string{path}

	graph, err := reading.find(ctx, target)
	if err != nil {
		return nil, err
	}

	docs := loadAll(ctx, target, graph.Nodes...).Documents
	slices.SortStableFunc(docs, document.Compare)
	if len(docs) == 0 && ctx.Err() == nil {
		return nil, fmt.Errorf("%s holds no document", path)
	}

	var objects []cluster.Object

	for _, doc := range docs {
		switch object, isObject := cluster.NewObject(doc); {
		case doc.Class == document.Unreadable:
			return nil, doc.Wrap(errors.New(doc.Notes.Faults[0].Reason))
		case doc.Notes.Failure != nil:
			return nil, doc.Wrap(fmt.Errorf("does not render: %q", doc.Notes.Failure.Reason))
		case isObject:
			object.Stored = true
			objects = append(objects, object)
		}
	}

	return objects, ctx.Err()
}

// prepare finds the nodes, and completes the configured target with what they define and with the Agones that they install.
func (r *run) prepare(ctx context.Context, configured *cluster.Target) (err error) {
	if r.graph, err = r.find(ctx, configured); err != nil {
		return err
	}

	installs := install.Of(r.graph.Installs)
	r.result.Assumed = install.Describe(installs, r.Config.Profile())
	r.Config = r.Config.Assuming(install.Merge(installs))

	target := *configured
	target.Profile = r.Config.Target().Profile
	r.target, r.nodes = learn(ctx, r.workers(), &target, r.graph.Nodes)
	r.graph.Nodes = nil

	if r.graph.Governing != nil {
		r.target = r.target.With(defined(r.graph.Governing)...)
	}

	if !r.PoliciesOnly {
		r.Policies = r.Policies.WithDeployed(r.Config, r.target, r.Input.Paths)
	}

	return nil
}

var secretKind = schema.GroupKind{Kind: "Secret"}

// takeInventory gives the target the objects that policies look up. It reads the input once more, but only if some policy does.
func (r *run) takeInventory(ctx context.Context) {
	if r.Policies.Enforced == nil || r.graph == nil {
		return
	}

	wants := r.Policies.Enforced.Wants()
	if wants == nil {
		return
	}

	var objects []cluster.Object

	take := func(docs []document.Document) {
		for _, doc := range docs {
			if object, isObject := cluster.NewObject(doc); isObject && !object.IsLearned() && wants(object) {
				r.record(func() { objects = append(objects, object) })
			}
		}
	}

	take(r.graph.Governing)
	deploy.Spread(ctx, r.workers(), slices.Clone(r.nodes), func(ctx context.Context, node *deploy.Node) []*deploy.Node {
		output := node.Render(ctx, r.target)
		take(output.Documents)

		return slices.Clone(output.Nodes)
	})

	r.target.Inventory = r.target.Inventory.With(objects...)

	// A policy's message may quote a Secret that is not itself checked.
	for _, object := range slices.Concat(r.target.Objects.OfKind(secretKind), r.target.Inventory.OfKind(secretKind)) {
		r.secrets.LearnInput(object.Value)
	}
}

// learn adds to the target what the input itself defines. It renders each node that may define something,
// and returns nodes that hold what it got, so that nothing is parsed twice.
func learn(ctx context.Context, workers int, target *cluster.Target, nodes []*deploy.Node) (*cluster.Target, []*deploy.Node) {
	var (
		mutex   sync.Mutex
		objects []cluster.Object
		loaded  []*deploy.Node
	)

	deploy.Spread(ctx, workers, nodes, func(ctx context.Context, node *deploy.Node) (parts []*deploy.Node) {
		var output deploy.Output

		if kept := *node; !node.IsDeferred {
			output = node.Render(ctx, target)
			parts, output.Nodes = output.Nodes, nil
			kept.Render, node = output.Unit(), &kept
		}

		mutex.Lock()
		defer mutex.Unlock()

		objects, loaded = append(objects, defined(output.Documents)...), append(loaded, node)

		return parts
	})

	return target.With(objects...), loaded
}

// defined returns the objects that the target learns from these documents.
func defined(docs []document.Document) []cluster.Object {
	var objects []cluster.Object

	for _, doc := range docs {
		if object, isObject := cluster.NewObject(doc); isObject && object.IsLearned() {
			objects = append(objects, object)
		}
	}

	return objects
}
