package kustomize

import (
	"slices"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Flag is one without which "kustomize build" refuses an entry of a kustomization. Our own builds need none.
type Flag struct {
	Name string
	// Why says what the entry does, and At and Path where it is written.
	Why  string
	At   finding.Location
	Path fieldpath.Path
}

// Flags returns those that the command needs for a request, once for each entry.
func (b *Builder) Flags(request Request) (flags []Flag) {
	build := &Build{Request: request, builder: b}

	for _, s := range b.stepsBelow(b.kustomizationFor(request)) {
		if s.is("helmCharts", "helmChartInflationGenerator") {
			flags = append(flags, Flag{Name: "--enable-helm", Why: "renders a chart", At: build.locateStep(s, nil), Path: s.path})
		}

		// A plugin's configuration may come from another kustomization, which has a directory of its own.
		if s.dir == "" && s.remotes == nil && slices.ContainsFunc(s.files, func(file string) bool { return !files.IsWithin(s.owner.dir, file) }) {
			flags = append(flags, Flag{Name: "--load-restrictor LoadRestrictionsNone", Why: "reads a file outside its directory", At: build.locateStep(s, nil), Path: s.path})
		}
	}

	return flags
}
