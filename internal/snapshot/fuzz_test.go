package snapshot

import (
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
)

// A Reader trusts its bytes, so what varies is the Rego that is written.
func FuzzRoundTrip(f *testing.F) {
	for _, seed := range []string{
		`a := {"b": [1, 2.5e3, null, true], "c": {"d", "é"}}`,
		"default a := 0\na := x if { some x in input.b; not x.c } else := 2",
		"f(x, [y]) := x + y\na contains {k: v | v := input[k]} if f(1, [2]) with input.b as 3",
		"a[b].c := [x | some x in {y | y := input[_]}] if { b := `d`; every k, v in input { k != v } }",
	} {
		f.Add(seed)
	}

	f.Fuzz(func(t *testing.T, rules string) {
		compiler, err := ast.CompileModules(map[string]string{"a.rego": "package p\n" + rules})
		if err != nil {
			return
		}

		var w Writer

		w.Program(compiler)

		// What has no encoding stops the generator, which is safe.
		data, err := w.Bytes()
		if err != nil {
			return
		}

		loaded, err := NewReader(data).Program().Load("a.rego")
		if err != nil {
			t.Fatal(err)
		}

		for i, want := range compiler.Modules["a.rego"].Rules {
			if got := loaded.Modules["a.rego"].Rules[i]; got.Compare(want) != 0 {
				t.Fatalf("wrote %v, and read %v", want, got)
			}
		}
	})
}
