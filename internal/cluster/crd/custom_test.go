package crd_test

import (
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/builtins"
	"github.com/fleetvet/fleetvet/internal/cluster/crd"
	"github.com/fleetvet/fleetvet/internal/terms"
)

func TestIsCustomFollowsTheTableOfShapes(t *testing.T) {
	builtins.Register()

	results, err := rego.New(rego.Query("shape.table()")).Eval(t.Context())
	if err != nil {
		t.Fatal(err)
	}

	table := ast.NewTerm(ast.MustInterfaceToValue(results[0].Expressions[0].Value))
	described := 0

	terms.Object(table, "kinds").Foreach(func(apiVersion, kinds *ast.Term) {
		terms.Object(kinds).Foreach(func(kind, name *ast.Term) {
			group := schema.FromAPIVersionAndKind(terms.Text(apiVersion), terms.Text(kind)).Group
			// For Flux's and Argo CD's kinds the checker takes either the table or the CRD.
			if terms.IsTrue(table, "types", terms.Text(name), "open") || group == "argoproj.io" || strings.HasSuffix(group, ".toolkit.fluxcd.io") {
				return
			}

			if described++; crd.IsCustom(group) {
				t.Errorf("the table describes all of %v %v, so a CRD would repeat its findings", apiVersion, kind)
			}
		})
	})

	if described == 0 || !crd.IsCustom("helm.toolkit.fluxcd.io") || !crd.IsCustom("gateway.networking.k8s.io") {
		t.Error("a kind that the table describes in part, or not at all, needs a schema")
	}
}
