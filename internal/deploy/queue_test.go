package deploy_test

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
)

func TestSpreadVisitsWhatEachVisitAdds(t *testing.T) {
	var visits atomic.Int64

	deploy.Spread(t.Context(), 3, []int{10}, func(_ context.Context, depth int) []int {
		if visits.Add(1); depth == 0 {
			return nil
		}

		return []int{depth - 1, depth - 1}
	})

	if visits.Load() != 1<<11-1 {
		t.Errorf("%d visits", visits.Load())
	}
}

func TestSpreadEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	visits := 0

	deploy.Spread(ctx, 1, []int{0}, func(context.Context, int) []int {
		if visits++; visits == 5 {
			cancel()
		}

		return []int{0}
	})

	if visits != 5 {
		t.Errorf("%d visits", visits)
	}
}

func TestAChangeReachesEveryPart(t *testing.T) {
	node := func(file string, parts ...*deploy.Node) *deploy.Node {
		return &deploy.Node{IsDeferred: file == "late", Render: deploy.Output{Documents: []document.Document{{File: file}}, Nodes: parts}.Unit()}
	}

	changed := node("top", node("part", node("inner")), node("late")).Then(func(doc document.Document) document.Document {
		doc.File += "!"

		return doc
	})
	output := changed.Render(t.Context(), cluster.Default()).Flatten(t.Context(), cluster.Default(), func(part *deploy.Node) bool { return !part.IsDeferred })

	var names []string
	for _, doc := range append(output.Documents, output.Nodes[0].Render(t.Context(), nil).Documents...) {
		names = append(names, doc.File)
	}

	if !slices.Equal(names, []string{"top!", "part!", "inner!", "late!"}) {
		t.Errorf("got %v", names)
	}
}
