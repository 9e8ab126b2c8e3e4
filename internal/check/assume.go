package check

import (
	"context"
	"slices"
	"sync"

	"github.com/fleetvet/fleetvet/internal/cluster/install"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
)

// assume takes what the configuration leaves open from where the input installs Agones. The units are those that learn returned.
func (r *run) assume(ctx context.Context, workers int, units []deploy.Unit) {
	var installs []install.Install

	lookup := func(kind, name string) []document.Document { return r.lookUp(ctx, workers, units, kind, name) }
	for _, loaded := range units {
		installs = append(installs, install.Find(loaded(ctx, r.target).Documents, lookup)...)
	}

	slices.SortStableFunc(installs, install.Compare)

	r.result.Assumed = install.Describe(installs, r.Config.Profile())
	r.Config = r.Config.Assuming(install.Merge(installs))

	target := *r.target
	target.Profile = r.Config.Target().Profile
	r.target = &target
}

// lookUp loads the whole input to find the objects of one kind and name.
func (r *run) lookUp(ctx context.Context, workers int, units []deploy.Unit, kind, name string) []document.Document {
	var (
		mutex sync.Mutex
		found []document.Document
	)

	// Spread empties the slice that it is given.
	deploy.Spread(ctx, workers, slices.Clone(units), func(ctx context.Context, load deploy.Unit) []deploy.Unit {
		batch := load(ctx, r.target)

		mutex.Lock()
		defer mutex.Unlock()

		for _, doc := range batch.Documents {
			if doc.Class == document.Object && doc.Text("kind") == kind && doc.Text("metadata", "name") == name {
				found = append(found, doc)
			}
		}

		return batch.More
	})

	slices.SortStableFunc(found, document.Compare)

	return found
}
