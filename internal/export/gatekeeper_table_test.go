package export

import (
	"fmt"
	"slices"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
)

// tableOf evaluates the table of shapes in a template.
func tableOf(t *testing.T, template gatekeeperObject[templateSpec]) ast.Value {
	t.Helper()

	const path = "data.lib.fleetvet.portable.shape"

	for _, lib := range template.Spec.Targets[0].Code[0].Source.Libs {
		module := ast.MustParseModule(lib)
		if module.Package.Path.String() != path || module.Rules[0].Head.Name != "table" {
			continue
		}

		results, err := rego.New(rego.ParsedModule(module), rego.Query(path+".table")).Eval(t.Context())
		if err != nil {
			t.Fatal(err)
		}

		return ast.MustInterfaceToValue(results[0].Expressions[0].Value)
	}

	t.Fatalf("%s has no table", template.Metadata.Name)

	return nil
}

func TestTemplatesHoldOnlyTheShapesThatTheirRulesReach(t *testing.T) {
	templates, _ := exportGatekeeper(t, "")
	whole := callBuiltin("shape.table").Value

	// Each template has the first types, and lacks the second.
	want := map[string][2][]string{
		"fleetvetcore":    {{"Container", "IngressBackend", "FleetSpec", "KudoPlan", "DeviceRequest"}, {"FluxHelmRelease", "ArgoSource"}},
		"fleetvetpod":     {{"Container", "FleetSpec", "CronJobSpec", "PersistentVolumeClaimSpec"}, {"IngressBackend", "KudoPlan"}},
		"fleetvetagones":  {{"FleetSpec", "BufferPolicy", "AllocationSpec"}, {"IngressBackend", "PolicyRule"}},
		"fleetvetcluster": {{"IngressBackend", "PolicyRule", "JobSpec", "DeviceSubRequest"}, {"BufferPolicy", "KudoPlan"}},
		"fleetvethouse":   {{"Container", "FleetSpec", "DeploymentSpec"}, {"IngressBackend", "PolicyRule"}},
	}

	for _, template := range templates {
		table, names := tableOf(t, template), want[template.Metadata.Name]

		for _, name := range slices.Concat(names[0], names[1]) {
			path := ast.MustParseRef(fmt.Sprintf("x.types[%q]", name))[1:]
			original, _ := whole.Find(path)

			got, err := table.Find(path)
			if kept := err == nil && got.Compare(original) == 0; kept != slices.Contains(names[0], name) {
				t.Errorf("%s: has %s = %t", template.Metadata.Name, name, kept)
			}
		}

		if _, err := table.Find(ast.MustParseRef("x.types.Ingress.fields.metadata")[1:]); err != nil {
			t.Errorf("%s lacks the metadata of an Ingress", template.Metadata.Name)
		}
	}
}
