package rules_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"

	"github.com/fleetvet/fleetvet/bench/fleets"
	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/rules"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/corpus"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/policies"
)

const everyHouseRule = `
house:
  requiredLabels: {team: "[a-z]+"}
  replicas: {min: 1, max: 2}
  counterCapacity: {max: 100}
  allowedRegistries: [registry.example/games]
  requiredRequests: [cpu]
`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}

	return value
}

// samples returns the documents of the corpus and of the rules' bad examples.
func samples(t *testing.T) []document.Document {
	t.Helper()

	dir := t.TempDir()
	if _, err := corpus.Unpack(dir); err != nil {
		t.Fatal(err)
	}

	for _, rule := range must(catalog.Load()).Rules {
		example, _ := rule.Example(policies.Files)
		for _, file := range example.Bad {
			if err := corpus.Write(filepath.Join(dir, "examples", rule.ID, file.Name), file.Data); err != nil {
				t.Fatal(err)
			}
		}
	}

	var docs []document.Document

	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".yaml" {
			return err
		}

		data, err := os.ReadFile(path)
		docs = append(docs, document.Read(path[len(dir):], data)...)

		return err
	})
	if err != nil {
		t.Fatal(err)
	}

	return docs
}

// plainRouter evaluates every rule, compiled with every check that the engine skips.
func plainRouter(t *testing.T, cfg *config.Config) func(document.Document) []string {
	t.Helper()

	// Each rule may rest on every assumption here, which shows a rule whose METADATA lacks one.
	all := slices.Clone(must(catalog.Load()).Rules)
	for i, rule := range all {
		if rule.Assumes == nil {
			all[i].Assumes = []string{"kubernetes.version", "kubernetes.featureGates", "agones.version", "agones.featureGates", "agones.portRanges"}
		}
	}

	options := []func(*rego.Rego){
		rego.Query(`f := data.fleetvet.router.findings[_]; line := concat(" ", [f.rule, f.severity, f.msg])`),
		rego.StrictBuiltinErrors(true), rego.Strict(true),
		rego.Module("configured.rego", catalog.Configured(all, cfg)),
	}
	for _, module := range must(catalog.Modules(policies.Files)) {
		options = append(options, rego.ParsedModule(module))
	}

	query, err := rego.New(options...).PrepareForEval(t.Context())
	if err != nil {
		t.Fatal(err)
	}

	return func(doc document.Document) []string {
		results, err := query.Eval(t.Context(), rego.EvalParsedInput(ast.NewObject(
			ast.Item(ast.StringTerm("object"), ast.NewTerm(doc.Value)),
			ast.Item(ast.StringTerm("source"), ast.NewTerm(must(doc.Source()))),
			ast.Item(ast.StringTerm("settings"), ast.NewTerm(cfg.Settings())),
		)))
		if err != nil {
			t.Fatalf("%s: %v", doc.File, err)
		}

		var lines []string
		for _, result := range results {
			lines = append(lines, fmt.Sprint(result.Bindings["line"]))
		}

		return slices.Sorted(slices.Values(lines))
	}
}

func TestSkippingChangesNoResult(t *testing.T) {
	cfg := must(config.Parse(config.FileName, []byte(everyHouseRule)))
	fast, plain := must(rules.New(cfg)), plainRouter(t, cfg)
	total := 0

	for i, doc := range samples(t) {
		if i%7 == 0 {
			doc = doc.With(document.Gap{Kind: document.MayBeAdded})
		}

		verdict, err := fast.Check(t.Context(), checker.Request{Document: doc})
		if err != nil {
			t.Fatalf("%s: %v", doc.File, err)
		}

		var got []string
		for _, found := range verdict.Findings {
			got = append(got, fmt.Sprintf("%s %s %s", found.Rule, found.Severity, found.Message))
		}

		if diff := cmp.Diff(plain(doc), slices.Sorted(slices.Values(got))); diff != "" {
			t.Errorf("%s (-every rule +with skipping):\n%s", doc.File, diff)
		}

		total += len(got)
	}

	if total == 0 {
		t.Error("no sample has a finding, so nothing was compared")
	}
}

func TestCancellationIsAnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	builtIn := must(rules.New(&config.Config{}))

	cancel()

	if _, err := builtIn.Check(ctx, checker.Request{Document: document.Read("fleet.yaml", fleets.YAML(0))[0]}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
}

func BenchmarkReadAndCheck(b *testing.B) {
	builtIn := must(rules.New(&config.Config{}))

	for i := 0; b.Loop(); i++ {
		if _, err := builtIn.Check(b.Context(), checker.Request{Document: document.Read("fleet.yaml", fleets.YAML(i))[0]}); err != nil {
			b.Fatal(err)
		}
	}
}

func TestAFloodOfFindingsBecomesOne(t *testing.T) {
	pod := "\n{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a, args: [" + strings.Repeat("1,", 50_001) + "]}]}}"

	verdict, err := must(rules.New(&config.Config{})).Check(t.Context(), checker.Request{Document: document.Read("pod.yaml", []byte(pod))[0]})
	if err != nil || len(verdict.Findings) != 1 {
		t.Fatalf("got %d findings, and %v", len(verdict.Findings), err)
	}

	if got := verdict.Findings[0]; got.At.Line != 2 || !strings.Contains(got.Message, "more than 50000 faults, too many to list; one of them: args[0]") {
		t.Errorf("got %+v", got)
	}
}
