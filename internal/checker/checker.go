// Package checker is the interface between the driver and whatever finds faults in documents.
package checker

import (
	"context"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Checker finds faults. It is safe for concurrent use, and keeps nothing between calls.
type Checker interface {
	// Name completes "fleetvet could not evaluate its ...".
	Name() string
	// Rules lists those that are on, each with the severity that it has here.
	Rules() []catalog.Rule
	// Check evaluates one document.
	Check(context.Context, Request) (Verdict, error)
	// Finish compares the documents whose verdicts had facts, after all are checked.
	Finish(context.Context, *cluster.Target, []Subject) (Verdict, error)
}

// Request is one document to check.
type Request struct {
	Document document.Document
	Target   *cluster.Target
	// Admission is nil unless the document is the object of an admission request.
	Admission *admissionv1.AdmissionRequest
	// Old, if set, returns the object that the document replaces, or nil: that of the request, or of the base.
	Old func() *document.Document
}

// Verdict is what a checker says.
type Verdict struct {
	Findings []finding.Finding
	// Tallies count the tests that gave no finding.
	Tallies []finding.Tally
	// Unchecked holds what the checker should have checked, and could not.
	Unchecked []finding.Unchecked
	// Unreadable holds documents that the checker needed, and of which some part could not be read.
	Unreadable []document.Document
	// Facts, if set, makes the document a Subject of Finish.
	Facts *Facts
}

// Add appends the findings, tallies and gaps of another verdict.
func (v *Verdict) Add(other Verdict) {
	v.Findings, v.Tallies = append(v.Findings, other.Findings...), append(v.Tallies, other.Tallies...)
	v.Unchecked = append(v.Unchecked, other.Unchecked...)
}
