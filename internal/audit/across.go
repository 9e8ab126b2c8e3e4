package audit

import (
	"context"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	corev1 "k8s.io/api/core/v1"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// acrossObjects is the action of a finding that needs two objects. The webhook sees one, so it never denies for these.
const acrossObjects = "across"

// keep notes an object that the rules across objects may ask for.
func (a *auditor) keep(ctx context.Context, doc document.Document, unit *deploy.Unit, index int) error {
	facts, err := a.builtIn.Facts(ctx, a.target, doc)
	if err != nil || facts == nil {
		return err
	}

	subject := checker.Subject{Facts: facts, File: doc.File, Line: doc.Start().Line, StoredIn: new(strings.Clone(doc.Namespace())), Unit: unit, Index: index}

	// A cluster is not asked twice, and JSON is the smallest form to keep.
	if a.isLive() {
		subject.Unit = new(listed(doc.File, doc.Type(), terms.JSON(slim(doc).Value)))
	}

	a.record(func() { a.subjects = append(a.subjects, subject) })

	return nil
}

// slim drops the bulk that no rule across objects reads. A Secret or a ConfigMap keeps its keys, and loses their values.
func slim(doc document.Document) *ast.Term {
	object := terms.Without(ast.NewTerm(doc.Value), "metadata", "managedFields")
	object = terms.Without(object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)

	for _, field := range []string{"data", "stringData", "binaryData"} {
		if keys := ast.NewObject(); terms.At(object, field) != nil {
			terms.Object(object, field).Foreach(func(key, _ *ast.Term) { keys.Insert(key, ast.InternedTerm("")) })
			object = terms.With(object, fieldpath.New(field), ast.NewTerm(keys))
		}
	}

	return object
}

// compare runs the rules across objects. An exempt object can be referred to, and gets no finding of its own.
func (a *auditor) compare(ctx context.Context) error {
	verdict, err := a.builtIn.Finish(ctx, a.target, a.subjects)

	for _, found := range verdict.Findings {
		found.IsElsewhere = !a.reviewed[found.Object]

		found.At = bare(found.At)
		for i, at := range found.Via {
			found.Via[i] = bare(at)
		}

		a.all.Findings = append(a.all.Findings, enforced(found, acrossObjects))
	}

	return err
}
