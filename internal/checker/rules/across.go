package rules

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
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

// Finish implements checker.Checker. It evaluates the rules that compare objects, once for each deployment.
func (c *Checker) Finish(ctx context.Context, target *cluster.Target, subjects []checker.Subject) (checker.Verdict, error) {
	groups := deployments(subjects)

	if err := c.loadFacts(ctx, target, slices.Concat(groups...)); err != nil {
		return checker.Verdict{}, err
	}

	var all []raisedAcross

	for _, group := range groups {
		objects := factsOf(group)
		if len(objects) < 2 {
			continue
		}

		raised, err := c.compare(ctx, objects)
		if err != nil {
			return checker.Verdict{}, err
		}

		for _, term := range raised {
			all = append(all, raisedAcross{term: term, objects: objects})
		}
	}

	findings, err := c.locateAcross(ctx, target, all)

	return checker.Verdict{Findings: findings}, err
}

// loadFacts computes the facts of the subjects that are sought, and seek nothing themselves.
func (c *Checker) loadFacts(ctx context.Context, target *cluster.Target, subjects []checker.Subject) error {
	var sought []checker.Subject

	listed := map[*checker.Facts]bool{}

	for _, subject := range subjects {
		if subject.Seeks == nil && !listed[subject.Facts] {
			listed[subject.Facts], sought = true, append(sought, subject)
		}
	}

	return checker.Reload(ctx, target, sought, func(i int, doc document.Document) error {
		run, end, err := c.beginOn(ctx, doc, nil)
		if err != nil {
			return err
		}
		defer end()

		sought[i].Values, err = run.union(ctx, c.facts)

		return err
	})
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

	return run.raise(ctx, document.Authored, math.MaxInt)
}

// raisedAcross is a finding as the rules return it, with the entries of input.objects that its indexes refer to.
type raisedAcross struct {
	term    *ast.Term
	objects []fact
}

// subject returns the one that the finding, or an entry of its "via", names.
func (r raisedAcross) subject(term *ast.Term) (checker.Subject, error) {
	index, ok := terms.Int(term, "object")
	if !ok || index < 0 || index >= len(r.objects) {
		return checker.Subject{}, fmt.Errorf("the finding %v names no object", r.term)
	}

	return r.objects[index].Subject, nil
}

// locateAcross loads the documents that have findings again, for their lines.
func (c *Checker) locateAcross(ctx context.Context, target *cluster.Target, raised []raisedAcross) ([]finding.Finding, error) {
	type identity struct {
		subject         *checker.Facts
		rule, path, msg string
	}

	var (
		subjects []checker.Subject
		// parts holds each finding, followed by the entries of its "via".
		parts []*ast.Term
		seen  = map[identity]bool{}
	)

	for _, one := range raised {
		for i, part := range append([]*ast.Term{one.term}, terms.Items(one.term, "via")...) {
			subject, err := one.subject(part)
			if err != nil {
				return nil, err
			}

			// An object that two deployments share can get the same finding from both.
			if i == 0 {
				id := identity{subject.Facts, terms.Text(part, "rule"), fmt.Sprint(terms.At(part, "path")), terms.Text(part, "msg")}
				if seen[id] {
					break
				}

				seen[id] = true
			}

			subjects, parts = append(subjects, subject), append(parts, part)
		}
	}

	located, via := make([][]finding.Finding, len(parts)), make([]finding.Location, len(parts))
	isSuppressed := make([]bool, len(parts))

	err := checker.Reload(ctx, target, subjects, func(i int, doc document.Document) (err error) {
		path, _ := fieldpath.FromTerm(terms.At(parts[i], "path"))
		isSuppressed[i] = slices.ContainsFunc(doc.Notes.Suppressed, func(other fieldpath.Path) bool { return fieldpath.Compare(path, other) == 0 })

		if terms.At(parts[i], "rule") != nil {
			located[i], err = c.locate(parts[i:i+1], doc)
		} else {
			via[i] = doc.Origin.Locate(doc, path, document.ValuePart)[0]
			via[i].Note = terms.Text(parts[i], "note")
		}

		return err
	})
	if err != nil {
		return nil, err
	}

	var findings []finding.Finding

	for i, one := range located {
		if one == nil || isSuppressed[i] {
			continue
		}

		for j := i + 1; j < len(parts) && located[j] == nil; j++ {
			one[0].Via = append(slices.Clip(one[0].Via), via[j])
		}

		findings = append(findings, one...)
	}

	return findings, nil
}
