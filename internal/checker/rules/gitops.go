package rules

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// isGitOps reports whether a scan is of one of Flux's or Argo CD's kinds, for which the table of shapes stands in for a CRD.
func isGitOps(scan *ast.Term) bool {
	kind := terms.Text(scan, "kind")

	return strings.HasPrefix(kind, "Flux") || strings.HasPrefix(kind, "Argo")
}

func (c *Checker) hasSchema(target *cluster.Target, doc document.Document) bool {
	return c.readsSchemas && target != nil && target.Schemas.Has(doc.Type())
}

// leftToSchema drops the problems on which the kind's own schema decides. It decides nothing on a patch, whose wrong types stay.
func leftToSchema(scan *ast.Term, doc document.Document) *ast.Term {
	kept := ast.NewObject()

	terms.Object(scan, "problems").Foreach(func(name, all *ast.Term) {
		problems := slices.DeleteFunc(terms.Items(all), func(problem *ast.Term) bool {
			return terms.Text(terms.Items(problem, "path")[0]) != "metadata" && (!doc.IsPartial() || terms.Text(name) != "type")
		})
		if len(problems) > 0 {
			kept.Insert(name, ast.ArrayTerm(problems...))
		}
	})

	return terms.With(scan, fieldpath.New("problems"), ast.NewTerm(kept))
}
