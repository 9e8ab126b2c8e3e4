package rules

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/snapshot"
	"github.com/fleetvet/fleetvet/policies"
)

func TestTheSnapshotIsFresh(t *testing.T) {
	t.Parallel()

	modules, err := catalog.Modules(policies.Files)
	if err != nil {
		t.Fatal(err)
	}

	rules, err := catalog.Describe(modules)
	if err != nil {
		t.Fatal(err)
	}

	described, err := json.MarshalIndent(rules, "", "\t")
	if err != nil {
		t.Fatal(err)
	}

	program, err := compileSnapshot()
	if err != nil {
		t.Fatal(err)
	}

	for file, want := range map[string][]byte{"program.snapshot": program, "../../catalog/rules.json": append(described, '\n')} {
		if os.Getenv("UPDATE") != "" {
			if err := os.WriteFile(file, want, 0o644); err != nil {
				t.Fatal(err)
			}
		}

		if got, err := os.ReadFile(file); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is older than the Rego: run make generate (%v)", file, err)
		}
	}
}

func TestTheSnapshotHoldsWhatTheCompilerMakes(t *testing.T) {
	t.Parallel()

	modules, _ := catalog.Modules(policies.Files)

	fromSource, err := compile(modules)
	if err != nil {
		t.Fatal(err)
	}

	for name, module := range fromSource.Modules {
		// A program of its own shows what this module alone brings along.
		loaded, err := snapshot.NewReader(programSnapshot).Program().Load(name)
		if err != nil {
			t.Fatal(err)
		}

		// The text of a rule leaves out its METADATA, which the snapshot does not need.
		sameText := func(a, b *ast.Rule) bool { return a.String() == b.String() && a.Location.Row == b.Location.Row }
		if !slices.EqualFunc(loaded.Modules[name].Rules, module.Rules, sameText) {
			t.Errorf("%s differs", name)
		}

		if got, want := indexedComprehensions(loaded, name), indexedComprehensions(fromSource, name); !slices.Equal(got, want) {
			t.Errorf("%s has indexes for %q, want %q", name, got, want)
		}

		// The router and the assumptions choose a rule's package by a variable, and the snapshot never runs the other two.
		ast.WalkRefs(module, func(ref ast.Ref) bool {
			if !slices.Contains([]string{"router.rego", "assumptions.rego", "document.rego", "engine.rego"}, name) && len(loaded.GetRules(ref.GroundPrefix())) != len(fromSource.GetRules(ref.GroundPrefix())) {
				t.Errorf("%s is loaded without all of %v", name, ref)
			}

			return false
		})
	}
}

func indexedComprehensions(compiler *ast.Compiler, module string) (found []string) {
	ast.WalkTerms(compiler.Modules[module], func(term *ast.Term) bool {
		if compiler.ComprehensionIndex(term) != nil {
			found = append(found, term.String())
		}

		return false
	})

	return found
}
