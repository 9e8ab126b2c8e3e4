package enforced

import (
	"errors"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/cel"
	"github.com/fleetvet/fleetvet/internal/checker/gatekeeper"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// WithRefusals returns a policy or a webhook configuration with its own faults in its notes, for the rules to report.
func (c *Checker) WithRefusals(doc document.Document, target *cluster.Target) document.Document {
	kind := doc.Type().GroupKind()
	if kind.Group != registration && !cluster.IsPolicy(kind) || !doc.IsDeployed() || doc.IsPartial() || gatekeeper.IsExported(doc) {
		return doc
	}

	object, _ := cluster.NewObject(doc)
	by, err := "gatekeeper", error(nil)

	// The rules know which fields of a built-in kind are unknown.
	if kind.Group == registration {
		by, object.Doubt = "cel", ""
	}

	switch r := deployedResource(object); {
	case isAdmissionPolicy(doc):
		_, err = c.program(r)
	case kind.Group == registration:
		for i, hook := range terms.Items(ast.NewTerm(doc.Value), "webhooks") {
			if terms.Items(hook, "matchConditions") != nil {
				_, fault := cel.CompilePolicy(doc, fieldpath.New("webhooks").Index(i), c.kubernetes())
				err = errors.Join(err, fault)
			}
		}
	case object.Doubt != "":
	case gatekeeper.IsTemplate(doc):
		_, err = c.template(r)
	case gatekeeper.IsConstraint(doc):
		_, err = c.placeOf(doc, target).constraint(r)
	default:
		err = new(gatekeeper.Pipeline).Add(r.Document)
	}

	var faults []document.SchemaFault

	for _, fault := range checker.FieldErrors(err) {
		if by == "gatekeeper" || !errors.Is(fault, cel.ErrMalformed) {
			faults = append(faults, document.SchemaFault{Path: append(fieldpath.Path{}, fault.Path...), Detail: fault.Cause.Error()})
		}
	}

	if faults != nil {
		doc.Notes.Refusals = map[string][]document.SchemaFault{by: faults}
	}

	return doc
}
