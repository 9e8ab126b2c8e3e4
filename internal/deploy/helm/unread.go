package helm

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/unread"
	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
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

	if r.watch.Lap(); r.derived.reads == nil {
		r.derived.reads = unread.Analyse(r.tree.root)
	}

	r.watch.Lap()

	owner := unread.Local
	if files.IsFetched(r.Path) {
		owner = unread.Upstream
	} else if r.IsOwn {
		owner = unread.Asked
	}

	keys := r.derived.reads.Find(sources, owner)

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

// withUnread tells the rules which of a source's unread keys a document of it sets.
func (c *Chart) withUnread(doc document.Document, notes []document.UnreadValue, sharing *Sharing) document.Document {
	for _, note := range notes {
		if note.Path.In(doc.Value) == nil {
			continue
		}

		// An alias may bring the same line to a place where it is read. Only the file still shows that, since kustomize expands aliases.
		at := doc.Origin.Locate(doc, note.Path, document.KeyPart)[0]
		if text, _ := deploy.ReadText(c.task.Tree, at.File); note.Meant != "" || !unread.IsAliased(string(text), at.Line) {
			doc.Notes.Unread = append(doc.Notes.Unread, note)
		}
	}

	if doc.Notes.Unread != nil {
		doc.Origin = unreadOrigin{Origin: doc.Origin, chart: c.task.Request, sharing: sharing}
	}

	return doc
}

// unreadOrigin is that of values with unread keys.
type unreadOrigin struct {
	document.Origin

	chart   Request
	sharing *Sharing
}

// Revise implements document.Reviser. A finding on an unread key has the index of its note as data.
func (o unreadOrigin) Revise(doc document.Document, found finding.Finding, part document.Part) finding.Finding {
	if index, isUnread := terms.Int(ast.NewTerm(found.Data), "unread"); isUnread {
		note := doc.Notes.Unread[index]
		found.IsForAnotherChart = o.sharing.isForAnother(o.chart.Path, note, found.At)
		// No output shows where the value would have landed, so it is withheld if that could be a Secret.
		found.IsSecret = note.MayBeSecret && !strings.HasSuffix(found.At.Excerpt, ":")

		if note.Template != "" {
			key := found.At
			key.Note = "where the key that nothing reads is set"
			found.At, found.Via, found.IsSecret = (&valuetrace.Failure{File: note.Template, Line: note.Line}).Location(o.chart.Tree), []finding.Location{key}, false
		}
	}

	if reviser, isReviser := o.Origin.(document.Reviser); isReviser {
		return reviser.Revise(doc, found, part)
	}

	return found
}
