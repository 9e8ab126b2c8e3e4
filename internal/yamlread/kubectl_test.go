package yamlread_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/open-policy-agent/opa/v1/ast"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/internal/terms"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

var (
	words = rapid.SampledFrom(strings.Fields(`y Y n N yes Yes yEs NO on On OFF true True tRUE false null Null ~ .inf -.Inf .nan
		2031-04-05 2031-04-05T18:00:00Z 12:30 1.10.2 12e4567 1e999999999 0x 0b 0o + . _ 1_ 0_7 -0 -0.0 0b-1 0b+1 +.5 ._5 game a.b/c é <<`))
	numbers = rapid.OneOf(
		rapid.StringMatching(`[-+]?[0-9][0-9_]{0,24}`),
		rapid.StringMatching(`[-+]?0[xXoObB][0-9a-fA-F_]{1,18}`),
		rapid.StringMatching(`[-+]?[0-9]{0,18}\.[0-9_]{0,18}([eE][-+]?[0-9]{1,3})?`),
		rapid.StringMatching(`[0-9]{1,7}[eE][-+]?[0-9]{1,3}`),
	)
	scalars = rapid.Custom(func(t *rapid.T) string {
		form := rapid.SampledFrom([]string{
			"%s", "%s", "%s", "%s", "%s", "%s", "%s", "%s", `"%s"`, `'%s'`, "!!str %s", "!!int %s", "!!float %s", `!!bool "%s"`, "!Ref %s",
		}).Draw(t, "form")

		return fmt.Sprintf(form, rapid.OneOf(words, numbers).Draw(t, "text"))
	})
)

// block draws a map with nesting, repeated keys, anchors and merge keys.
func block(t *rapid.T, indent string, anchors *int) string {
	var text strings.Builder

	for range rapid.IntRange(1, 4).Draw(t, "entries") {
		text.WriteString(indent)

		key := rapid.SampledFrom([]string{"a", "b", "c", "d"}).Draw(t, "key")

		switch form := rapid.IntRange(0, 6).Draw(t, "form"); {
		case form == 0 && len(indent) < 6:
			inner := block(t, indent+"  ", anchors)
			*anchors++
			fmt.Fprintf(&text, "%s: &m%d\n%s", key, *anchors, inner)
		case form == 1 && *anchors > 0:
			fmt.Fprintf(&text, "<<: [*m%d, *m%d]\n", rapid.IntRange(1, *anchors).Draw(t, "first"), *anchors)
		case form == 2 && *anchors > 0:
			fmt.Fprintf(&text, "%s: *m%d\n", rapid.SampledFrom([]string{key, "<<"}).Draw(t, "use"), *anchors)
		case form == 3:
			fmt.Fprintf(&text, "%s: [%s, 1]\n", key, scalars.Draw(t, "item"))
		default:
			fmt.Fprintf(&text, "%s: %s\n", key, rapid.SampledFrom([]string{"1", "x", "on", "0755", "1.10", ""}).Draw(t, "value"))
		}
	}

	return text.String()
}

// agree fails unless the reader and kubectl's parser give the same value, or both refuse.
func agree(t *rapid.T, text string) {
	theirs, theirErr := yaml.YAMLToJSON([]byte(text))

	doc := yamlread.Read("f.yaml", []byte(text))[0]
	refused := doc.Notes.Faults != nil

	if theirErr != nil && !refused {
		t.Fatalf("kubectl refuses (%v), but the reader gives %v", theirErr, doc.Value)
	}

	// kubectl misses a bad value that a repeated key or a merge then replaces.
	if theirErr != nil || refused && strings.Count(text, "\n") > 1 {
		return
	}

	if refused {
		t.Fatalf("kubectl sends %s, but the reader refuses: %v", theirs, doc.Notes.Problems())
	}

	want := ast.MustParseTerm(string(theirs)).Value
	if diff := cmp.Diff(withHugeIntegersRounded(want), withHugeIntegersRounded(doc.Value)); diff != "" {
		t.Fatalf("-kubectl +reader:\n%s", diff)
	}
}

// withHugeIntegersRounded hides the one intended difference: beyond 64 bits kubectl loses digits.
func withHugeIntegersRounded(value ast.Value) string {
	term := ast.NewTerm(value).Copy()

	ast.WalkTerms(term, func(term *ast.Term) bool {
		if number, ok := term.Value.(ast.Number); ok {
			if float, _ := number.Float64(); float >= 1<<64 || float <= -(1<<63) || float == 0 {
				term.Value = ast.FloatNumberTerm(float + 0).Value
			}
		}

		return false
	})

	return term.String()
}

func TestValuesAreWhatKubectlSends(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			agree(t, "key: "+scalars.Draw(t, "value")+"\n")
		}
	})
}

func TestKeysAreWhatKubectlSends(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			agree(t, scalars.Draw(t, "key")+": 1\n")
		}
	})
}

func TestStructureIsWhatKubectlSends(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { agree(t, block(t, "", new(int))) })
}

func TestJSONKeepsAnyString(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.String().Draw(t, "text")

		data, err := json.MarshalIndent(map[string]string{"key": want}, "", "\t")
		if err != nil {
			t.Fatal(err)
		}

		if got := terms.Text(ast.NewTerm(yamlread.Read("f.json", data)[0].Value), "key"); got != want {
			t.Fatalf("got %q", got)
		}
	})
}
