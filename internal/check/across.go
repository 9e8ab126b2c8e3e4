package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/fleetvet/fleetvet/internal/engine"
	"github.com/fleetvet/fleetvet/internal/input"
	"github.com/fleetvet/fleetvet/internal/manifest"
)

// group is what the rules across objects may need of one unit. Its documents
// are not kept, to save memory, but loaded again.
type group struct {
	load    input.Unit
	members []member
}

type member struct {
	engine.Trace

	file        string
	line, index int
}

func (g *group) add(doc *manifest.Document, index int, trace engine.Trace) {
	if trace.Facts != nil || trace.Waits {
		g.members = append(g.members, member{Trace: trace, file: doc.File, line: doc.Line(), index: index})
	}
}

func (m member) in(docs []*manifest.Document) *manifest.Document {
	if m.index < len(docs) {
		return docs[m.index]
	}

	return manifest.Unreadable(m.file, 0, "the file changed while it was checked")
}

func (r *run) across(ctx context.Context) error {
	if len(r.groups) == 0 {
		return nil
	}

	rules, err := r.engine()
	if err != nil {
		return err
	}

	isSought := sought(r.groups)

	spread(ctx, r.Workers, slices.Clone(r.groups), func(ctx context.Context, g group) []group {
		r.gatherFacts(ctx, rules, g, isSought)

		return nil
	})

	if err := cmp.Or(ctx.Err(), r.err); err != nil {
		return err
	}

	subjects := inOrder(r.groups)
	if r.groups = nil; len(subjects) < 2 {
		return nil
	}

	findings, err := rules.CheckAcross(ctx, subjects)
	r.result.add(findings)

	return err
}

// sought says which of the waiting members are needed: those that another seeks
// by name, or all of them if one seeks a name that none has.
func sought(groups []group) func(member) bool {
	isFound := map[string]bool{}

	for _, g := range groups {
		for _, m := range g.members {
			if m.Seeks != "" {
				isFound[m.Seeks] = false
			}
		}
	}

	missing := len(isFound)

	for _, g := range groups {
		for _, m := range g.members {
			if found, isSought := isFound[m.Name]; isSought && !found {
				isFound[m.Name] = true
				missing--
			}
		}
	}

	return func(m member) bool { return m.Waits && (missing > 0 || isFound[m.Name]) }
}

func (r *run) gatherFacts(ctx context.Context, rules *engine.Engine, g group, isSought func(member) bool) {
	if !slices.ContainsFunc(g.members, isSought) {
		return
	}

	docs := g.load().Documents

	for i, m := range g.members {
		if !isSought(m) {
			continue
		}

		var err error
		if g.members[i].Facts, err = rules.Facts(ctx, m.in(docs)); err != nil {
			r.fail(m.in(docs), err)
		}
	}
}

// inOrder lists the members that have facts, the same whichever worker met them.
func inOrder(groups []group) []engine.Subject {
	var subjects []engine.Subject

	for _, g := range groups {
		for _, m := range g.members {
			if load := g.load; m.Facts != nil {
				reload := func() *manifest.Document { return m.in(load().Documents) }
				subjects = append(subjects, engine.Subject{File: m.file, Line: m.line, Facts: m.Facts, Reload: reload})
			}
		}
	}

	slices.SortFunc(subjects, func(a, b engine.Subject) int {
		if order := cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)); order != 0 {
			return order
		}

		return a.Facts.Value.Compare(b.Facts.Value)
	})

	return subjects
}
