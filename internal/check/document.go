package check

import (
	"context"
	"slices"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/cluster/crd"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// document gives one document to the checkers that it is meant for, and counts it.
func (r *run) document(ctx context.Context, doc document.Document, subject checker.Subject, asked deploy.Extent) error {
	isFailure := doc.Class == document.RenderFailure
	byRules := isFailure || !r.PoliciesOnly && doc.Class != document.Other && doc.Class != document.Encrypted
	// Under conftest, a policy for values.yaml meets nothing else of the chart.
	byPolicies := len(r.Policies.Checkers) > 0 && !isFailure && doc.Stage != document.Ingredient &&
		(doc.Stage == document.Built || r.covers(doc.File) || doc.Class == document.Object && files.IsFetched(doc.File))

	if doc.Notes.Failure != nil && r.base != nil && r.base.Then.Filled[subject.Scope] {
		doc = doc.Regressed()
	}

	var checkers []checker.Checker

	if byRules {
		builtIn, err := r.builtIn()
		if err != nil {
			return err
		}

		checkers = append(checkers, builtIn)
	}

	if byPolicies {
		checkers = append(checkers, r.Policies.Checkers...)
	}

	// What a cluster enforces applies to all that it is sent, and needs no flag.
	if enforced := r.Policies.Enforced; byRules && doc.IsDeployed() && enforced != nil {
		if doc = enforced.WithRefusals(doc, r.target); !slices.Contains(checkers, checker.Checker(enforced)) {
			checkers = append(checkers, enforced)
		}
	}

	var all checker.Verdict

	for i, one := range checkers {
		verdict, err := r.apply(ctx, one, doc, subject)
		if err != nil {
			return err
		}

		// A document with only apiVersion or only kind, and no findings, is counted as not Kubernetes.
		byRules = byRules && (i > 0 || doc.Class != document.Untyped || len(verdict.Findings) > 0)
		all.Findings, all.Tallies = append(all.Findings, verdict.Findings...), append(all.Tallies, verdict.Tallies...)
		all.Unchecked = append(all.Unchecked, verdict.Unchecked...)
	}

	r.relocate(all.Findings)

	for i, found := range all.Findings {
		// A failure concerns whatever leads to it, and any other finding also the file that defines its object.
		all.Findings[i].IsElsewhere = !isFailure && subject.Scope != "" && !r.concerns(asked, append(found.Via, found.At)...) && !r.concerns(asked, doc.Place())
	}

	all.Unchecked = append(all.Unchecked, r.gapsOf(doc, all.Findings, byRules, byPolicies)...)
	r.add(all, subject.Scope, asked)
	r.record(func() {
		r.extents[subject.Scope] = max(r.extents[subject.Scope], asked)
		r.count(doc, all, byRules, byPolicies)
	})

	return nil
}

// gapsOf returns what the checkers could not see of a document, or did not look at.
func (r *run) gapsOf(doc document.Document, findings []finding.Finding, byRules, byPolicies bool) (left []finding.Unchecked) {
	if byRules {
		left = doc.Unchecked()
	}

	switch {
	case len(doc.Notes.Faults) > 0 && (byRules || byPolicies && doc.Class == document.Unreadable):
		// The rule that says so may be off.
		if !slices.ContainsFunc(findings, finding.Finding.IsUnreadable) {
			left = append(left, finding.Unreadable.At(doc.Start(), "%s", doc.Notes.Faults[0].Reason))
		}
	case byRules || doc.Stage == document.Ingredient || len(r.Policies.Checkers) > 0:
	case doc.Class == document.Encrypted:
		left = append(left, finding.Unchecked{Reason: finding.Encrypted, At: doc.Start()})
	default:
		left = append(left, finding.Unchecked{Reason: finding.NotKubernetes, At: doc.Start()})
	}

	return left
}

// apply runs one checker, and keeps the facts that it wants to compare.
func (r *run) apply(ctx context.Context, one checker.Checker, doc document.Document, subject checker.Subject) (checker.Verdict, error) {
	verdict, err := r.evaluate(ctx, one, doc)
	if err != nil {
		return verdict, err
	}

	r.attribute(ctx, one, doc, verdict.Findings)

	for _, broken := range verdict.Unreadable {
		reasons, err := r.whyUnreadable(ctx, broken)
		if err != nil {
			return verdict, err
		}

		verdict.Findings = append(verdict.Findings, reasons...)
	}

	if subject.Facts = verdict.Facts; subject.Facts != nil {
		r.record(func() { r.subjects[one] = append(r.subjects[one], subject) })
	}

	return verdict, nil
}

// maxAttributed is for how many of a document's findings its earlier versions are checked.
const maxAttributed = 20

// attribute lets the origin of a built object say which step brings each fault about.
func (r *run) attribute(ctx context.Context, one checker.Checker, doc document.Document, findings []finding.Finding) {
	// A user's policy is evaluated only once, since it may print or use the network.
	for i := 0; i < min(len(findings), maxAttributed) && findings[i].Policy == nil; i++ {
		layered, isLayered := doc.Underlying(findings[i].Path).Origin.(document.Layered)
		if !isLayered || findings[i].Gap != nil {
			continue
		}

		findings[i] = layered.Attribute(findings[i], func(earlier document.Document) []finding.Finding {
			// A version that cannot be evaluated only goes unnamed.
			verdict, _ := one.Check(ctx, checker.Request{Document: earlier, Target: r.target})

			return verdict.Findings
		})
	}
}

// whyUnreadable asks the built-in rules, so that the finding is the same whoever needed the document.
func (r *run) whyUnreadable(ctx context.Context, doc document.Document) ([]finding.Finding, error) {
	builtIn, err := r.builtIn()
	if err != nil {
		return nil, err
	}

	verdict, err := builtIn.Check(ctx, checker.Request{Document: doc, Target: r.target})

	return slices.DeleteFunc(verdict.Findings, func(found finding.Finding) bool { return !found.IsUnreadable() }), err
}

// count enters a document in the summary. Of a build's input, what is built from it is counted.
func (r *run) count(doc document.Document, verdict checker.Verdict, byRules, byPolicies bool) {
	if byRules || byPolicies || doc.Stage == document.Ingredient {
		r.checked++
	}

	switch {
	case doc.Stage == document.Ingredient || !byRules && !byPolicies:
	case doc.Class == document.Object:
		r.result.Objects++
	case doc.Class == document.RenderFailure:
		r.result.HasFailure = r.result.HasFailure || slices.ContainsFunc(verdict.Findings, func(found finding.Finding) bool { return found.IsError() && found.Gap == nil })
	case !byRules && doc.Class != document.Unreadable:
		r.result.Others++
	}

	if byRules && doc.IsDeployed() && crd.IsCustom(doc.Type().Group) {
		r.result.CustomResources.Add(!doc.IsPartial() && !slices.ContainsFunc(verdict.Unchecked, func(left finding.Unchecked) bool {
			return left.Reason == finding.NoSchema || left.Reason == finding.TooLarge
		}))
	}
}
