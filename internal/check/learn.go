package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/cluster/crd"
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

	reading := Options{Input: o.Input, Sources: SourceOptions{RenderTime: o.Sources.RenderTime, abort: o.Sources.abort}, Config: &config.Config{}}
	reading.Input.Paths = []string{path}

	units, err := reading.find(ctx)
	if err != nil {
		return nil, err
	}

	docs := loadAll(ctx, target, units).Documents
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

// learn adds to the target what the input itself defines. It loads each unit that may define something,
// and returns units that hold what it loaded, so that nothing is parsed, rendered or built twice.
func learn(ctx context.Context, workers int, target *cluster.Target, units []deploy.Unit) (*cluster.Target, []deploy.Unit) {
	var (
		mutex   sync.Mutex
		objects []cluster.Object
		loaded  []deploy.Unit
	)

	deploy.Spread(ctx, workers, units, func(ctx context.Context, load deploy.Unit) (next []deploy.Unit) {
		batch := load(ctx, target)
		if !batch.IsDeferred {
			next, batch.More = batch.More, nil
		}

		mutex.Lock()
		defer mutex.Unlock()

		objects, loaded = append(objects, defined(batch.Documents)...), append(loaded, batch.Unit())

		return next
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
