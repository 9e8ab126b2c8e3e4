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

	// These are by the directory of a kustomization.
	all, declared, isDeclared := map[string][]string{}, map[string][]string{}, map[string]bool{}

	hasPlugin := map[string]bool{}

	for _, one := range g.checked {
		hasPlugin[one.PluginDir] = true

		for _, file := range one.Inputs {
			if dir := filepath.Dir(file); one.Kind == deploy.Build && kustomize.IsName(file) {
				isDeclared[dir] = isDeclared[dir] || one.by != nil

				if one.output.IsMade {
					if all[dir] = append(all[dir], one.Scope); one.by != nil {
						declared[dir] = append(declared[dir], one.Scope)
					}
				}
			}
		}
	}

	leftOut := map[string][]string{}

	for _, one := range g.entries {
		if len(all) == 0 || one.isDir || g.read[one.real] || g.uses.Role(one.real) != kustomize.Unlisted {
			continue
		}

		for i, dir := range files.Above(one.real) {
			if hasPlugin[dir] {
				break
			}

			if i == 0 && !kustomize.IsName(one.path) && all[dir] != nil {
				leftOut[one.path] = all[dir]

				break
			}

			if isDeclared[dir] {
				leftOut[one.path] = declared[dir]

				break
			}
		}
	}

	return leftOut
}
