package discover

import (
	"path/filepath"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/kustomize"
	"github.com/fleetvet/fleetvet/internal/files"
)

// leftOut returns, for each file that nothing lists, the scopes of the builds that take in the kustomization beside it.
// Further up only the builds of Flux and Argo CD count, since a base may well have its overlays below it.
func (g *graph) leftOut() map[string][]string {
	if g.IsPartial {
		return nil
	}

	all, declared := g.buildsByDirectory()
	leftOut := map[string][]string{}

	for _, one := range g.entries {
		if len(all) == 0 || one.isDir || g.read[one.real] || g.uses.Role(one.real) != kustomize.Unlisted {
			continue
		}

		for i, dir := range files.Above(one.real) {
			scopes, isFound := declared[dir]
			if i == 0 && !kustomize.IsName(one.path) && all[dir] != nil {
				scopes, isFound = all[dir], true
			}

			if isFound {
				leftOut[one.path] = scopes

				break
			}
		}
	}

	return leftOut
}

// buildsByDirectory returns the scopes of the builds that take in each kustomization, and of the declared ones among them.
// A declared build that fails gives its directories an entry without a scope, since it does not show what it lists.
func (g *graph) buildsByDirectory() (all, declared map[string][]string) {
	all, declared = map[string][]string{}, map[string][]string{}

	for _, one := range g.checked {
		var scopes []string
		if one.output.IsMade {
			scopes = []string{one.Scope}
		}

		for _, file := range one.Inputs {
			if dir := filepath.Dir(file); one.Kind == deploy.Build && kustomize.IsName(file) {
				if all[dir] = append(all[dir], scopes...); one.by != nil {
					declared[dir] = append(declared[dir], scopes...)
				}
			}
		}
	}

	// Nor does a plugin show what it reads in its directory.
	for _, one := range g.checked {
		if one.PluginDir != "" {
			all[one.PluginDir], declared[one.PluginDir] = nil, nil
		}
	}

	return all, declared
}
