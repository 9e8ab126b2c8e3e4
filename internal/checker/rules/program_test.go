package rules

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/catalog"
)

func TestTheSnapshotIsFresh(t *testing.T) {
	t.Parallel()

	modules, err := catalog.Modules()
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

	modules, _ := catalog.Modules()

	fromSource, err := compile(modules)
	if err != nil {
		t.Fatal(err)
	}

	loaded, err := loadProgram()
	if err != nil {
		t.Fatal(err)
	}

	for name, module := range fromSource.Modules {
		// The text of a rule leaves out its METADATA, which the snapshot does not need.
		sameText := func(a, b *ast.Rule) bool { return a.String() == b.String() && a.Location.Row == b.Location.Row }
		if got := loaded.compiler.Modules[name]; got == nil || !slices.EqualFunc(got.Rules, module.Rules, sameText) {
			t.Fatalf("%s differs", name)
		}

		if got, want := indexedComprehensions(loaded.compiler, name), indexedComprehensions(fromSource, name); !slices.Equal(got, want) {
			t.Errorf("%s has indexes for %q, want %q", name, got, want)
		}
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
