package catalog

import (
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
)

// Reached would miss a module that broke either convention.
func TestModulesCanBeFoundByPathAndImports(t *testing.T) {
	all, err := files()
	if err != nil {
		t.Fatal(err)
	}

	modules, err := Modules()
	if err != nil || len(modules) != len(all) {
		t.Fatalf("got %d of %d modules: %v", len(modules), len(all), err)
	}

	root := ast.MustParseRef("data.fleetvet")

	for name, module := range modules {
		if want := packageOf(name); !module.Package.Path.Equal(want) {
			t.Errorf("%s: the package must be %s", name, want)
		}

		for _, rule := range module.Rules {
			ast.WalkRefs(rule, func(ref ast.Ref) bool {
				if ref.HasPrefix(ast.DefaultRootRef) && Overlap(ref.ConstantPrefix(), root) {
					t.Errorf("%s: use an import in place of %s", rule.Location, ref)
				}

				return false
			})
		}
	}
}

func TestReached(t *testing.T) {
	const labels = "rules/metadata/labels.rego"

	for path, want := range map[string]map[string]bool{
		"data.limits":                                  {"document.rego": false, "lib/views.rego": false},
		"data.fleetvet.v1.containers":                  {"v1.rego": true, "lib/views.rego": true, "document.rego": false, labels: false},
		"data.fleetvet.rules.metadata.labels.findings": {labels: true, "lib/outcome.rego": true, "rules/metadata/names.rego": false},
		"data.fleetvet.findings":                       {"document.rego": true, "router.rego": true, labels: true, "v1.rego": false},
	} {
		modules, err := Reached(ast.MustParseRef(path))
		if err != nil {
			t.Fatal(err)
		}

		for name, isReached := range want {
			if (modules[name] != nil) != isReached {
				t.Errorf("%s reaches %s: want %t", path, name, isReached)
			}
		}
	}
}
