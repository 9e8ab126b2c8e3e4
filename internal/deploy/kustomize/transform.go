package kustomize

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// Transform applies a request's settings to objects that another tool has rendered, as a post-renderer does.
// Nothing in the request's directory is read. If the build fails, the output holds only the failure.
func (b *Builder) Transform(ctx context.Context, request Request, objects []document.Document) deploy.Output {
	const input = "helm-output.yaml"

	var text []byte
	for i, doc := range objects {
		marked := terms.With(ast.NewTerm(doc.Value), fieldpath.New("metadata", "annotations", markKey), ast.StringTerm(strconv.Itoa(i)))
		text = fmt.Appendf(text, "---\n%s\n", terms.JSON(marked.Value))
	}

	top := (*kustomization)(nil).with(b.Input, request.Dir, request.Settings)
	top.file = cmp.Or(kustomizationIn(b.Input.Tree, request.Dir), top.file)
	top.steps = slices.Insert(top.steps, 0, &step{
		owner: top, field: "resources", value: []byte(`"` + input + `"`), path: fieldpath.New("resources").Index(0),
		locate: func(fieldpath.Path) finding.Location { return request.At },
	})
	request.served = map[string][]byte{filepath.Join(request.Dir, input): text}

	build := b.build(ctx, top, request)
	output := deploy.Output{Documents: build.unmatchedSettings(), Unchecked: build.unchecked, IsMade: build.isBuilt}

	if build.failure != nil {
		output.Documents = append(output.Documents, build.failureDocument())
	}

	for i, final := range build.objects {
		// A patch that replaces the whole object leaves no mark.
		doc := build.read(final, origin{build: build, index: i})[0]
		if index, err := strconv.Atoi(final.mark.Value()); err == nil && index >= 0 && index < len(objects) {
			doc = transformed{origin: origin{build: build, index: i}, before: objects[index]}.document()
		}

		output.Documents = append(output.Documents, doc)
	}

	return output
}

// transformed is the origin of a rendered object that has been through Transform.
type transformed struct {
	origin origin
	before document.Document
}

func (t transformed) document() document.Document {
	doc, before, after := t.before, ast.NewTerm(t.before.Value), t.origin.build.objects[t.origin.index].value()
	if before.Equal(after) {
		return doc
	}

	doc.Value, doc.Origin, doc.Notes.Moot = after.Value, t, nil

	for _, path := range t.before.Notes.Moot {
		if moved, value := newAddress(before, path).in(after); value != nil && value.Equal(path.In(before.Value)) {
			doc = doc.WithMoot(moved)
		}
	}

	return doc
}

// earlier returns where a path leads in the rendered object, and whether that has the same value there, or lacks it too.
func (t transformed) earlier(path fieldpath.Path) (where address, earlier fieldpath.Path, isSame bool) {
	final := t.origin.build.objects[t.origin.index].value()
	where = newAddress(final, path)
	earlier, _ = where.in(ast.NewTerm(t.before.Value))

	return where, slices.Concat(earlier, path[len(earlier):]), len(path) == 0 || where.viewOf(ast.NewTerm(t.before.Value)) == where.viewOf(final)
}

// Scope implements document.Origin.
func (t transformed) Scope() string { return t.before.Origin.Scope() }

// Locate implements document.Origin. The place to edit is the last step that changes the value, or else the chart's own.
func (t transformed) Locate(_ document.Document, path fieldpath.Path, part document.Part) (places []finding.Location) {
	where, earlier, isSame := t.earlier(path)

	if build := t.origin.build; !isSame {
		past := history{{build: build, kustomization: build.top, follower: follower{object: build.objects[t.origin.index]}, steps: build.sequence(build.top), first: 1, start: 1}}
		if build.rendered != nil {
			past = build.history(t.origin.index)
		}

		for _, one := range slices.Backward(past.writes(where)) {
			places = append(places, t.origin.locateChange(one, where, part))
		}
	}

	rendered := slices.Clone(t.before.Origin.Locate(t.before, earlier, part))
	if places != nil {
		rendered[0].Note = "where the chart gets or prints it"
	}

	return append(places, rendered...)
}

// Revise implements document.Reviser. What the chart knows of a value holds until a step changes that value.
func (t transformed) Revise(_ document.Document, found finding.Finding, part document.Part) finding.Finding {
	path := found.Path
	_, earlier, isSame := t.earlier(path)
	underlying := t.before.Underlying(earlier)

	reviser, isReviser := underlying.Origin.(document.Reviser)
	if !isReviser || !isSame {
		found.Quotable = false

		return found
	}

	found.Path = earlier
	found = reviser.Revise(underlying, found, part)
	found.Path = path

	return found
}
