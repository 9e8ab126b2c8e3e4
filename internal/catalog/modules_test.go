package catalog

import (
	"os"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/builtins"
)

var testLibrary = Library{Files: os.DirFS("../../policies"), Configure: func() (Configuration, error) { return Defaults{}, nil }}

func TestMain(m *testing.M) {
	builtins.Register()
	m.Run()
}

// A Library would miss a module that broke either convention.
func TestModulesCanBeFoundByPathAndImports(t *testing.T) {
	modules, err := Modules(testLibrary.Files)
	if err != nil {
		t.Fatal(err)
	}

	for name, module := range modules {
		if want := pathOf(name); !module.Package.Path.Equal(want) && !want.Equal(Findings) {
			t.Errorf("%s: the package must be %s", name, want)
		}
	}

	for _, ref := range References(modules) {
		t.Errorf("%s: use an import in place of %s", ref.At, ref.Path)
	}
}

func compileWith(library Library, rules ...string) *ast.Compiler {
	modules := map[string]*ast.Module{}
	for _, text := range rules {
		modules[text] = ast.MustParseModule(text)
	}

	compiler := ast.NewCompiler().WithStrict(true).WithModuleLoader(library.Load)
	compiler.Compile(modules)

	return compiler
}

func TestOnlyWhatIsReachedIsLoaded(t *testing.T) {
	const labels = "rules/metadata/labels.rego"

	for path, want := range map[string]map[string]bool{
		"data.limits":                                  {"document.rego": false, "lib/views.rego": false, configuredFile: false},
		"data.fleetvet.v1.containers":                  {"v1.rego": true, "lib/views.rego": true, "document.rego": false, labels: false},
		"data.fleetvet.rules.metadata.labels.findings": {labels: true, "lib/outcome.rego": true, "rules/metadata/names.rego": false},
		"data.fleetvet.findings":                       {"document.rego": true, "router.rego": true, labels: true, "v1.rego": false},
	} {
		compiler := compileWith(testLibrary, "package p\nx := "+path)
		if compiler.Failed() {
			t.Fatal(compiler.Errors)
		}

		for name, isReached := range want {
			if (compiler.Modules[Prefix+name] != nil) != isReached {
				t.Errorf("%s reaches %s: want %t", path, name, isReached)
			}
		}
	}
}

func TestWhatACompilerSaysOfAModuleThatUsesTheLibrary(t *testing.T) {
	const header = "package p\nimport data.fleetvet.v1\n"

	for name, c := range map[string]struct {
		modules   []string
		lacksData bool
		want      string
	}{
		"its imports are used":         {modules: []string{header + "import input.spec\nx := [v1.pods, spec]", "package q\nimport data.p\ny := p.x"}},
		"an import is not":             {modules: []string{header + "import data.other\nx := v1.pods"}, want: "import data.other unused"},
		"a key of a rule's name":       {modules: []string{header + "x[v1.request.operation] := 1"}},
		"a misspelt name":              {modules: []string{header + "x := v1.podz"}, want: `did you mean "pods"`},
		"a name that may be data":      {modules: []string{"package p\nx := data.fleetvet.finding"}},
		"a name that cannot be":        {modules: []string{"package p\nx := data.fleetvet.finding"}, lacksData: true, want: `did you mean "findings"`},
		"a name that the user defines": {modules: []string{"package p\nx := data.fleetvet.mine.y", "package fleetvet.mine\ny := 1"}, lacksData: true},
		"an exported copy": {
			modules:   []string{header + "x := v1.pods", "package fleetvet.v1\ndefault pods := 1", "package fleetvet.router\nfindings := data.fleetvet.configured.x"},
			lacksData: true,
		},
	} {
		library := testLibrary
		library.LacksData = c.lacksData

		compiler := compileWith(library, c.modules...)
		if compiler.Failed() != (c.want != "") || !strings.Contains(compiler.Errors.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, compiler.Errors, c.want)
		}
	}
}
