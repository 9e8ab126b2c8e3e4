package check

import (
	"context"
	"slices"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
)

var (
	notKubernetes = finding.Reason{ID: "not-kubernetes", Noun: "non-Kubernetes document", Harmless: true}
	undeployed    = finding.Reason{ID: "undeployed", Noun: "undeployed document{s} checked only in part", Advice: "pipe in an undeployed file to have it checked in full"}
	unreadable    = finding.Reason{ID: "unreadable", Noun: "unreadable document", Advice: "input/unreadable is off"}
)

// document gives one document to the checkers that it is meant for, and counts it.
func (r *run) document(ctx context.Context, doc document.Document, subject checker.Subject) error {
	isFailure := doc.Class == document.RenderFailure
	byRules := isFailure || !r.PoliciesOnly && doc.Class != document.Other && doc.Class != document.Encrypted
	// Under conftest, a policy for values.yaml meets nothing else of the chart.
	byPolicies := len(r.Policies) > 0 && !isFailure && doc.Stage != document.Ingredient && (doc.Stage == document.Built || r.isCovered(doc.File))

	// With input/unreadable off, no finding says that a document was not read.
	isUnreported := len(doc.Notes.Faults) > 0 && (byRules || byPolicies && doc.Class == document.Unreadable)

	if byRules {
		builtIn, err := r.builtIn()
		if err != nil {
			return err
		}

		if doc, err = r.suppressPlaceholders(ctx, builtIn, doc); err != nil {
			return err
		}

		findings, err := r.apply(ctx, builtIn, doc, subject)
		if err != nil {
			return err
		}

		// A document with only apiVersion or only kind, and no findings, is counted as not Kubernetes.
		byRules = doc.Class != document.Untyped || len(findings) > 0

		isUnreported = isUnreported && !slices.ContainsFunc(findings, isUnreadable)

		if isFailure && slices.ContainsFunc(findings, finding.Finding.IsError) {
			r.record(func() { r.result.unrendered = true })
		}
	}

	for i := 0; byPolicies && i < len(r.Policies); i++ {
		findings, err := r.apply(ctx, r.Policies[i], doc, subject)
		if err != nil {
			return err
		}

		isUnreported = isUnreported && !slices.ContainsFunc(findings, isUnreadable)
	}

	if isUnreported {
		left := finding.Unchecked{Reason: unreadable, At: doc.Start(), Message: doc.Notes.Faults[0].Reason}
		r.record(func() { r.result.Unchecked = append(r.result.Unchecked, left) })
	}

	r.record(func() { r.count(doc, byRules, byPolicies) })

	return nil
}

// apply runs one checker, records its verdict, and returns its findings.
func (r *run) apply(ctx context.Context, one checker.Checker, doc document.Document, subject checker.Subject) ([]finding.Finding, error) {
	verdict, err := r.evaluate(ctx, one, doc)
	if err != nil {
		return nil, err
	}

	r.attribute(ctx, one, doc, verdict.Findings)

	for _, broken := range verdict.Unreadable {
		reasons, err := r.whyUnreadable(ctx, broken)
		if err != nil {
			return nil, err
		}

		verdict.Findings = append(verdict.Findings, reasons...)
	}

	r.record(func() {
		r.result.add(verdict)

		if subject.Facts = verdict.Facts; subject.Facts != nil {
			r.subjects[one] = append(r.subjects[one], subject)
		}
	})

	return verdict.Findings, nil
}

// maxAttributed is for how many of a document's findings its earlier versions are checked.
const maxAttributed = 20

// attribute lets the origin of a built object say which step brings each fault about.
func (r *run) attribute(ctx context.Context, one checker.Checker, doc document.Document, findings []finding.Finding) {
	// A user's policy is evaluated only once, since it may print or use the network.
	for i := 0; i < min(len(findings), maxAttributed) && findings[i].Policy == nil; i++ {
		layered, isLayered := doc.Underlying(findings[i].Path).Origin.(document.Layered)
		if !isLayered {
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

	return slices.DeleteFunc(verdict.Findings, func(found finding.Finding) bool { return !isUnreadable(found) }), err
}

// count enters a document in the summary.
func (r *run) count(doc document.Document, byRules, byPolicies bool) {
	switch {
	case doc.Stage == document.Ingredient:
		// What is built from it is counted.
		r.checked++
	case byRules || byPolicies:
		r.checked++

		if doc.Notes.Undeployed && byRules {
			message := "no build uses " + doc.Title() + ", so it is checked as a patch, which may lack any field"
			r.result.Unchecked = append(r.result.Unchecked, finding.Unchecked{Reason: undeployed, At: doc.Start(), Message: message})
		}

		if doc.Class == document.Object {
			r.result.Objects++
		} else if !byRules && doc.Class != document.Unreadable {
			r.result.Others++
		}
	case len(r.Policies) > 0:
		// It is a part of a chart or a package, outside the paths.
	case doc.Class == document.Encrypted:
		r.result.Unchecked = append(r.result.Unchecked, finding.Unchecked{Reason: checker.Encrypted, At: doc.Start()})
	default:
		r.result.Unchecked = append(r.result.Unchecked, finding.Unchecked{Reason: notKubernetes, At: doc.Start()})
	}
}
