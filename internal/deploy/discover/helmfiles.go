package discover

import (
	"cmp"
	"slices"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/helmfile"
)

// followHelmfiles queues the releases of each helmfile that no other includes.
func (g *graph) followHelmfiles() {
	var plans []helmfile.Plan

	for _, one := range g.entries {
		if one.isDir || one.isOwned || one.data != nil || one.err != nil || !helmfile.IsName(one.real) || g.input().Ignores(one.path) {
			continue
		}

		if row := g.guessAbove(one); row == nil || one.isNamed {
			plans = append(plans, helmfile.Read(g.ctx, g.Checkout, one.path))
		} else if !one.isAround {
			g.taken[one.path] = true
			g.count(row.of(one.path))
		}
	}

	// A helmfile has more files than any that it includes.
	slices.SortStableFunc(plans, func(a, b helmfile.Plan) int { return cmp.Compare(len(b.Files), len(a.Files)) })

	included := map[string]bool{}

	for _, plan := range plans {
		if len(plan.Files) == 0 || !included[plan.Files[0]] {
			g.planHelmfile(plan)
		}

		for _, file := range plan.Files {
			// As under conftest, the user's policies still see a helmfile that is plain YAML.
			included[file], g.taken[g.input().Name(file)] = true, !g.ForPolicies || !deploy.IsManifestName(file)
		}
	}
}

func (g *graph) planHelmfile(plan helmfile.Plan) {
	for _, node := range plan.Nodes {
		one := &task{Node: node}
		g.ask(one, nil)
		g.markRead(node)
		node.Inputs = slices.DeleteFunc(node.Inputs, func(file string) bool { return slices.Contains(plan.Files, file) })

		switch {
		case node.Root == "" && node.Fetch == nil:
			node.Inputs = nil
			g.renderAll([]*task{one})
			g.keep(one)
		case (one.Asked != deploy.Unasked || g.leads(node)) && !g.isGiven(node.Root) && !g.input().Ignores(g.input().Name(node.Root)):
			g.waiting = append(g.waiting, one)
		}
	}
}
