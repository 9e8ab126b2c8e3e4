package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
)

var placeholder = finding.Reason{ID: "placeholder", Noun: "file{s} with placeholders", Advice: "pipe in the filled-in text"}

// suppressPlaceholders returns the document with its placeholders' values unknown. A string that only looks
// like one, such as the text of an alert, raises no finding, and so does not count as unchecked.
func (r *run) suppressPlaceholders(ctx context.Context, builtIn checker.Checker, doc document.Document) (document.Document, error) {
	if len(doc.Notes.Placeholders) == 0 {
		return doc, nil
	}

	// These findings are not reported, so no build is replayed to locate them.
	untraced := doc
	untraced.Origin = document.Written{}
	untraced.Notes.Suppressed = slices.DeleteFunc(slices.Clone(doc.Notes.Suppressed), func(path fieldpath.Path) bool {
		return slices.ContainsFunc(doc.Notes.Placeholders, func(p document.Placeholder) bool { return fieldpath.Compare(p.Path, path) == 0 })
	})

	asWritten, err := builtIn.Check(ctx, checker.Request{Document: untraced, Target: r.target})
	if err != nil {
		return doc, err
	}

	var paths []fieldpath.Path

	for _, found := range asWritten.Findings {
		if slices.ContainsFunc(doc.Notes.Placeholders, func(p document.Placeholder) bool { return p.Causes(found) }) {
			paths = append(paths, found.Path)
		}
	}

	counts := func(p document.Placeholder) bool {
		return p.IsCertain || slices.ContainsFunc(asWritten.Findings, p.Causes)
	}
	if first := slices.IndexFunc(doc.Notes.Placeholders, counts); first >= 0 {
		r.countPlaceholder(doc, doc.Notes.Placeholders[first])
	}

	for _, p := range doc.Notes.Placeholders {
		paths = append(paths, p.Path)
	}

	return doc.Suppress(paths...), nil
}

// countPlaceholder keeps one entry for each file, which is that of its first document to have any.
func (r *run) countPlaceholder(doc document.Document, p document.Placeholder) {
	left := finding.Unchecked{
		Reason: placeholder, At: doc.Origin.Locate(doc, p.Path, document.ValuePart)[0],
		Message: fmt.Sprintf("values with a placeholder, such as %.60s, are unknown; the rest of the file is checked", p.Text),
	}

	if p.Text == "" {
		left.Reason, left.Message = undeployed, fmt.Sprintf("nothing deploys %s, so it may lack %s, which a patch gives to the deployed ones", doc.Title(), p.Path)
	}

	r.record(func() {
		switch i, isCounted := r.placeholders[doc.File]; {
		case !isCounted:
			r.placeholders[doc.File] = len(r.result.Unchecked)
			r.result.Unchecked = append(r.result.Unchecked, left)
		case finding.CompareLocations(left.At, r.result.Unchecked[i].At) < 0:
			r.result.Unchecked[i] = left
		}
	})
}
