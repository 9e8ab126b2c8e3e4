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

// Facts returns only the Facts of Check, or nil, for an object whose findings come from an admission review.
func (c *Checker) Facts(ctx context.Context, target *cluster.Target, doc document.Document) (*checker.Facts, error) {
	run, end, err := c.beginOn(ctx, target, doc, nil)
	if err != nil {
		return nil, err
	}
	defer end()

	return run.keep(ctx, doc)
}

// keep returns what the rules across objects may need of the document, or nil. The facts of an object
// with a required reference are computed now. Those of any other are computed in Finish, if something refers to it.
func (r *evaluation) keep(ctx context.Context, doc document.Document) (*checker.Facts, error) {
	// The names are copied, or they would keep the whole text in memory.
	kept := checker.Facts{IsIdle: true}

	for _, q := range r.seeks {
		// answers would skip it too, but only after the function below has been allocated.
		if !r.seen.Allows(q.guard) {
			continue
		}

		err := r.answers(ctx, q, func(ref *ast.Term) {
			named := checker.Ref{Kind: strings.Clone(terms.Text(ref, "kind")), Name: strings.Clone(terms.Text(ref, "name"))}
			if terms.IsTrue(ref, "offered") {
				kept.Offers = append(kept.Offers, named)

				return
			}

			kept.Seeks, kept.IsIdle = append(kept.Seeks, named), kept.IsIdle && terms.IsTrue(ref, "optional")

			if !slices.Contains(kept.Seekers, q.rule) {
				kept.Seekers = append(kept.Seekers, q.rule)
			}
		})
		if err != nil {
			return nil, err
		}
	}

	if kept.Seeks == nil && !slices.ContainsFunc(r.facts, func(q query) bool { return r.seen.Allows(q.guard) }) {
		return nil, nil //nolint:nilnil // no rule needs the document
	}

	kept.Seeks, kept.Offers = distinctRefs(kept.Seeks), distinctRefs(kept.Offers)
	kept.Ref = checker.Ref{Kind: strings.Clone(doc.Kind()), Name: strings.Clone(doc.Name())}

	var err error
	if !kept.IsIdle {
		kept.Values, err = r.union(ctx, r.facts)
	}

	return &kept, err
}

func distinctRefs(refs []checker.Ref) []checker.Ref {
	slices.SortFunc(refs, func(a, b checker.Ref) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name)) })

	return slices.Clone(slices.Compact(refs))
}

// narrowed drops the optional references to kinds that the input lacks, and the rules that are left without any.
func (c *Checker) narrowed(subjects []checker.Subject) (*Checker, []checker.Subject) {
	kinds, seekers := map[string]bool{}, map[string]bool{}
	for _, subject := range subjects {
		for _, name := range subject.Names() {
			kinds[name.Kind] = true
		}
	}

	subjects = slices.Clone(subjects)

	for i, subject := range subjects {
		if subject.IsIdle && subject.Seeks != nil && !slices.ContainsFunc(subject.Seeks, func(ref checker.Ref) bool { return kinds[ref.Kind] }) {
			subjects[i].Facts = &checker.Facts{Ref: subject.Ref, Offers: subject.Offers, IsIdle: true}
		}

		for _, rule := range subjects[i].Seekers {
			seekers[rule] = true
		}
	}

	narrow := *c
	narrow.facts = slices.DeleteFunc(slices.Clone(c.facts), func(q query) bool { return !seekers[q.rule] })
	narrow.findings = slices.DeleteFunc(slices.Clone(c.findings), func(body findingsBody) bool { return !seekers[body.rule] })

	return &narrow, subjects
}

// Finish implements checker.Checker. It evaluates the rules that compare objects, once for each deployment.
func (c *Checker) Finish(ctx context.Context, target *cluster.Target, subjects []checker.Subject) (checker.Verdict, error) {
	c, subjects = c.narrowed(subjects)
	groups := deployments(subjects)

	var needed []checker.Subject

	for _, group := range groups {
		needed = append(needed, group.members...)
		for _, other := range group.elsewhere {
			needed = append(needed, other.Subject)
		}
	}

	if err := c.loadFacts(ctx, target, needed); err != nil {
		return checker.Verdict{}, err
	}

	var all mentions

	for _, group := range groups {
		if err := c.compare(ctx, group, &all); err != nil {
			return checker.Verdict{}, err
		}
	}

	findings, err := c.locateAcross(ctx, target, all)

	return checker.Verdict{Findings: findings}, err
}

// loadFacts computes the facts of the subjects for which keep has put that off.
func (c *Checker) loadFacts(ctx context.Context, target *cluster.Target, subjects []checker.Subject) error {
	var sought []checker.Subject

	listed := map[*checker.Facts]bool{}

	for _, subject := range subjects {
		if subject.IsIdle && !listed[subject.Facts] {
			listed[subject.Facts], sought = true, append(sought, subject)
		}
	}

	return checker.Reload(ctx, target, sought, func(i int, doc document.Document) error {
		run, end, err := c.beginOn(ctx, target, doc, nil)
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

// factsOf lists a deployment's facts in an order that does not depend on the workers.
func factsOf(group deployment) []fact {
	var facts []fact

	for _, subject := range group.members {
		for _, value := range subject.Values {
			facts = append(facts, fact{Subject: subject, value: value})
		}
	}

	for _, other := range group.elsewhere {
		facts = append(facts, other.fact())
	}

	slices.SortFunc(facts, func(a, b fact) int {
		if order := compareSubjects(&a.Subject, &b.Subject); order != 0 {
			return order
		}

		return a.value.Value.Compare(b.value.Value)
	})

	return facts
}

func compareSubjects(a, b *checker.Subject) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Order, b.Order), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Scope, b.Scope), cmp.Compare(a.Index, b.Index))
}

// entry returns the fact as the rules of a deployment see it.
func (f fact) entry(deployment string) *ast.Term {
	entry := ast.NewObject(ast.InternedItem("file", f.File), ast.InternedItem("scope", f.Scope), ast.Item(ast.InternedTerm("facts"), f.value))
	flag := func(key string, isSet bool) {
		if isSet {
			entry.Insert(ast.InternedTerm(key), ast.InternedTerm(true))
		}
	}

	if f.StoredIn != nil {
		entry.Insert(ast.InternedTerm("stored_in"), ast.StringTerm(*f.StoredIn))
	}

	if f.Build != f.Scope {
		entry.Insert(ast.InternedTerm("build"), ast.StringTerm(f.Build))
	}

	flag("borrowed", f.Place().Deployment() != deployment)
	flag("unlisted", f.LeftOutBy != nil)
	flag("whole_build", f.IsBuildWhole)
	flag("whole_input", f.IsInputWhole)

	return ast.NewTerm(entry)
}

// compare evaluates the rules on one deployment.
func (c *Checker) compare(ctx context.Context, group deployment, all *mentions) error {
	facts := factsOf(group)
	if len(facts) == 0 {
		return nil
	}

	objects := make([]*ast.Term, len(facts))
	for i, one := range facts {
		objects[i] = one.entry(group.name)
	}

	run, end := c.begin(ctx, ast.ObjectTerm(
		ast.Item(ast.InternedTerm("objects"), ast.ArrayTerm(objects...)),
		ast.Item(ast.InternedTerm("settings"), c.settings),
	))
	defer end()

	raised, err := run.raise(ctx, document.Document{}, math.MaxInt)
	for _, found := range raised {
		err = cmp.Or(err, all.add(found, facts))
	}

	return err
}

// mentions lists each finding, followed by the entries of its "via", with the subject that each of those names.
type mentions struct {
	parts    []*ast.Term
	subjects []checker.Subject
}

func (m *mentions) add(found *ast.Term, objects []fact) error {
	for _, part := range append([]*ast.Term{found}, terms.Items(found, "via")...) {
		index, ok := terms.Int(part, "object")
		if !ok || index < 0 || index >= len(objects) {
			return fmt.Errorf("the finding %v names no object", found)
		}

		m.parts, m.subjects = append(m.parts, part), append(m.subjects, objects[index].Subject)
	}

	return nil
}

// locateAcross loads the documents that have findings again, for their lines.
func (c *Checker) locateAcross(ctx context.Context, target *cluster.Target, all mentions) ([]finding.Finding, error) {
	type identity struct {
		subject             *checker.Facts
		rule, path, message string
	}

	parts, subjects, seen := all.parts, all.subjects, map[identity]bool{}
	located, via := make([][]finding.Finding, len(parts)), make([]finding.Location, len(parts))

	err := checker.Reload(ctx, target, subjects, func(i int, doc document.Document) (err error) {
		path, _ := fieldpath.FromTerm(terms.At(parts[i], "path"))

		if terms.At(parts[i], "rule") != nil {
			located[i], err = c.locate(parts[i:i+1], doc, nil)
		} else {
			via[i] = doc.Locate(path)
			via[i].Note = terms.Text(parts[i], "note")
		}

		return err
	})
	if err != nil {
		return nil, err
	}

	var findings []finding.Finding

	for i, one := range located {
		if one == nil {
			continue
		}

		// An object that two deployments share can get the same finding from both.
		id := identity{subjects[i].Facts, one[0].Rule, one[0].Path.String(), one[0].Message}
		if seen[id] {
			continue
		}

		seen[id] = true

		for j := i + 1; j < len(parts) && located[j] == nil; j++ {
			one[0].Via = append(slices.Clip(one[0].Via), via[j])
		}

		findings = append(findings, one...)
	}

	return findings, nil
}
