package rules

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/cluster/apply"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// asUpdate returns the document with what its CRD holds against the update, and what the rules read as input.update, or nil.
// The API server validates an update before it calls a webhook, so an admission request gets neither.
func asUpdate(ctx context.Context, doc document.Document, request checker.Request) (document.Document, *ast.Term, []finding.Unchecked) {
	if request.Admission != nil || request.Old == nil || request.Old() == nil {
		return doc, nil, nil
	}

	old := *request.Old()

	// Another version of a kind has other fields, and only the cluster can convert between them.
	if old.Text("apiVersion") != doc.Text("apiVersion") {
		return doc, nil, nil
	}

	update, err := updateOf(doc, old)
	if err != nil {
		message := fmt.Sprintf("%s is not compared with the base: %.200s", doc.Title(), err)

		return doc, nil, []finding.Unchecked{{Reason: finding.Base, At: doc.Start(), Message: message}}
	}

	return withTransitions(ctx, doc, old, request.Target), update, nil
}

func updateOf(doc, old document.Document) (*ast.Term, error) {
	// The scan leaves out unknown fields, and values of a wrong type such as a placeholder for a number.
	oldScan, err := scan(ast.NewTerm(old.Value))
	if err != nil {
		return nil, err
	}

	newScan, err := scan(ast.NewTerm(doc.Value))
	if err != nil {
		return nil, err
	}

	kind := doc.Type()

	before, after, err := apply.Update(kind, terms.At(oldScan, "object").Value, terms.At(newScan, "object").Value)
	if err != nil {
		return nil, err
	}

	unknown := ast.NewSet()
	for _, path := range slices.Concat(old.Unknown(), doc.Unknown(), old.Notes.Build.Variables, doc.Notes.Build.Variables) {
		unknown.Add(path.Term())
	}

	return ast.ObjectTerm(
		ast.Item(ast.InternedTerm("old"), ast.NewTerm(before)),
		ast.Item(ast.InternedTerm("new"), ast.NewTerm(after)),
		ast.Item(ast.InternedTerm("unknown"), ast.NewTerm(unknown)),
	), nil
}

// withTransitions notes the CEL rules that fail only because of the old object.
func withTransitions(ctx context.Context, doc, old document.Document, target *cluster.Target) document.Document {
	if target == nil {
		return doc
	}

	probe := doc.With(old.Gaps...)
	probe.Notes.Schema = nil

	// Whatever keeps the schema from running was counted when the object was validated alone.
	created, _ := target.Schemas.Validate(ctx, probe, nil)
	updated, _ := target.Schemas.Validate(ctx, probe, old.Value)

	faults := slices.DeleteFunc(updated.Notes.Schema[document.FailedRule], func(fault document.SchemaFault) bool {
		return fault.IsUncertain || slices.ContainsFunc(created.Notes.Schema[document.FailedRule], func(other document.SchemaFault) bool {
			return fault.Detail == other.Detail && fieldpath.Compare(fault.Path, other.Path) == 0
		})
	})
	if len(faults) == 0 {
		return doc
	}

	notes := map[document.SchemaProblem][]document.SchemaFault{document.FailedTransition: faults}
	maps.Copy(notes, doc.Notes.Schema)
	doc.Notes.Schema = notes

	return doc
}
