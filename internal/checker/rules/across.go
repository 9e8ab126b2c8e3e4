package rules

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// keep returns what the rules across objects may need of the document, or nil. Only an object
// that seeks others has its facts computed now. The rest wait to see whether they are sought.
func (r *evaluation) keep(ctx context.Context, doc document.Document) (*checker.Facts, error) {
	seeks, err := r.union(ctx, r.seeks)
	if err != nil || seeks == nil && !slices.ContainsFunc(r.facts, func(q query) bool { return r.seen.Allows(q.guard) }) {
		return nil, err
	}

	// Copies, or the names would keep the whole text in memory.
	kept := &checker.Facts{Ref: checker.Ref{Kind: strings.Clone(doc.Text("kind")), Name: strings.Clone(doc.Text("metadata", "name"))}}

	for _, ref := range seeks {
		kept.Seeks = append(kept.Seeks, checker.Ref{Kind: terms.Text(ref, "kind"), Name: terms.Text(ref, "name")})
	}

	if seeks != nil {
		kept.Values, err = r.union(ctx, r.facts)
	}

	return kept, err
}

// Finish implements checker.Checker. It evaluates the rules that compare objects.
func (c *Checker) Finish(ctx context.Context, target *cluster.Target, subjects []checker.Subject) (checker.Verdict, error) {
	seekers, sought := involved(subjects)

	err := checker.Reload(ctx, target, sought, func(i int, doc document.Document) error {
		run, end, err := c.beginOn(ctx, doc)
		if err != nil {
			return err
		}
		defer end()

		sought[i].Values, err = run.union(ctx, c.facts)

		return err
	})

	objects := factsOf(slices.Concat(seekers, sought))
	if err != nil || len(objects) < 2 {
		return checker.Verdict{}, err
	}

	raised, err := c.compare(ctx, objects)
	if err != nil {
		return checker.Verdict{}, err
	}

	findings, err := c.locateAcross(ctx, target, raised, objects)

	return checker.Verdict{Findings: findings}, err
}

// involved returns the subjects that seek others, and the other subjects that are sought.
// Whoever seeks a name that no object of the kind has gets all of that kind, to suggest another.
func involved(subjects []checker.Subject) (seekers, sought []checker.Subject) {
	wanted := map[checker.Ref]bool{}

	for _, subject := range subjects {
		for _, ref := range subject.Seeks {
			wanted[ref] = true
		}
	}

	missing := maps.Clone(wanted)
	for _, subject := range subjects {
		delete(missing, subject.Ref)
	}

	for ref := range missing {
		wanted[checker.Ref{Kind: ref.Kind}] = true
	}

	for _, subject := range subjects {
		if subject.Seeks != nil {
			seekers = append(seekers, subject)
		} else if wanted[subject.Ref] || wanted[checker.Ref{Kind: subject.Kind}] {
			sought = append(sought, subject)
		}
	}

	return seekers, sought
}

// fact is an entry of input.objects.
type fact struct {
	checker.Subject
	value *ast.Term
}

// factsOf lists the subjects' facts in an order that does not depend on the workers.
func factsOf(subjects []checker.Subject) []fact {
	var facts []fact

	for _, subject := range subjects {
		for _, value := range subject.Values {
			facts = append(facts, fact{Subject: subject, value: value})
		}
	}

	slices.SortFunc(facts, func(a, b fact) int {
		if order := cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Scope, b.Scope)); order != 0 {
			return order
		}

		return a.value.Value.Compare(b.value.Value)
	})

	return facts
}

func (c *Checker) compare(ctx context.Context, facts []fact) ([]*ast.Term, error) {
	objects := make([]*ast.Term, len(facts))
	for i, one := range facts {
		objects[i] = ast.ObjectTerm(
			ast.InternedItem("file", one.File), ast.InternedItem("scope", one.Scope), ast.Item(ast.InternedTerm("facts"), one.value),
		)
	}

	run, end := c.begin(ctx, ast.ObjectTerm(
		ast.Item(ast.InternedTerm("objects"), ast.ArrayTerm(objects...)),
		ast.Item(ast.InternedTerm("settings"), c.settings),
	))
	defer end()

	return run.raise(ctx, false, math.MaxInt)
}

// locateAcross loads the documents that have findings again, for their lines.
func (c *Checker) locateAcross(ctx context.Context, target *cluster.Target, raised []*ast.Term, facts []fact) ([]finding.Finding, error) {
	blamed := make([]checker.Subject, len(raised))

	for i, term := range raised {
		index, ok := terms.Int(term, "object")
		if !ok || index < 0 || index >= len(facts) {
			return nil, fmt.Errorf("the finding %v names no object", term)
		}

		blamed[i] = facts[index].Subject
	}

	findings := make([][]finding.Finding, len(raised))

	err := checker.Reload(ctx, target, blamed, func(i int, doc document.Document) (err error) {
		findings[i], err = c.locate(raised[i:i+1], doc)

		return err
	})

	return slices.Concat(findings...), err
}
