package helm

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/unread"
	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/files"
)

// isAskedAbout reports whether the input has a chart's directory, or a file in it.
func isAskedAbout(input *deploy.Input, chart string) bool {
	return files.IsDir(input.Tree, chart) &&
		(input.Covers(chart) || slices.ContainsFunc(input.Paths, func(path string) bool { return files.IsWithin(chart, path) }))
}

// noteUnread gives each source the keys that no template reads, and whose change a render confirms to have no effect.
func (r *renderer) noteUnread(result *Chart) {
	var (
		sources []unread.Source
		indexes []int
	)

	for i, source := range r.engine.Sources {
		// Argo CD and Flux may list the chart's own file among the release's.
		isDefaults := source.File == filepath.Join(r.Path, valuesFile)
		if isDefaults || i >= len(r.tree.sources) {
			sources, indexes = append(sources, unread.Source{Values: source.Values, IsDefaults: isDefaults}), append(indexes, i)
		}
	}

	if r.derived.reads == nil {
		r.derived.reads = unread.Analyse(r.tree.root)
	}

	keys := r.derived.reads.Find(sources, r.IsOwn)

	probes := make([]valuetrace.Probe, len(keys))
	for i, key := range keys {
		probes[i] = valuetrace.Probe{Source: indexes[key.Source], Path: key.Path}
	}

	for i, isIdle := range r.engine.Idle(probes, result.Outputs) {
		note, source := keys[i].UnreadValue, r.engine.Sources[probes[i].Source]
		note.MayBeSecret = result.MentionsSecret

		if at := keys[i].Reader; at.File != "" {
			note.Template = r.tree.path(r.tree.root, at.File)
			note.Line = 1 + bytes.Count(r.tree.templates[note.Template].Data[:at.Offset], []byte("\n"))
		}

		if isIdle {
			source.Unread = append(source.Unread, note)
		}
	}
}
