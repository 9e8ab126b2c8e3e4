package yamlread

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v4"
	"pgregory.net/rapid"
)

var isSimple = map[string]bool{
	"# head\n---\na: 1\nb:\n  c: x y # note\n\n  d:\ne:   \n":   true,
	"a:\n- b: 1\n  c: r.example/d:1\n-   - --x=a#b\n    - -1\n": true,
	"  a:\n    - 'x: \"'\n    - \"\"  # c\n  b: http://h/ ":     true,
	"a: [1, 'b' , {c: d:e, f: []},]\nb: {}":                     true,
	"---\r\na:\r\n\r\n  - b # c\r\n":                            true,

	"a: 1\rb: 2":                false,
	"a: b\n  c":                 false,
	"a: b: c":                   false,
	"a: b:":                     false,
	"a: 'it''s'":                false,
	`a: "\n"`:                   false,
	"a: \"b\"#c":                false,
	"a: &x 1":                   false,
	"a: |\n  b":                 false,
	"a: [b,\n c]":               false,
	"a: [b: c]":                 false,
	"a: {b}":                    false,
	"a: é":                      false,
	"a: 1\n b: 2":               false,
	"- a\nb: 1":                 false,
	"-\n  a":                    false,
	"a: 1\n---\nb":              false,
	"":                          false,
	strings.Repeat("- ", 10000): false,
}

func TestWhatIsSimple(t *testing.T) {
	for text, want := range isSimple {
		if got := new(simpleParser).parse([]byte(text)) != nil; got != want {
			t.Errorf("%.80q: simple = %t", text, got)
		}
	}
}

// outline leaves out what the reader never looks at: comments, and the tags that YAML 1.2 implies.
func outline(nodes ...*yaml.Node) (lines []string) {
	for _, node := range nodes {
		lines = append(lines, fmt.Sprintf("%d:%d kind %d, style %d, %q&%s, %d children",
			node.Line, node.Column, node.Kind, node.Style, node.Value, node.Anchor, len(node.Content)))
		lines = append(lines, outline(node.Content...)...)
	}

	return lines
}

func differenceFromLibrary(text string) string {
	root := new(simpleParser).parse([]byte(text))
	if root == nil {
		return ""
	}

	roots, err := parseAny([]byte(text))
	if err != nil {
		return "the library refuses it: " + err.Error()
	}

	return cmp.Diff(outline(roots...), outline(root))
}

func TestSimpleParserAgreesWithTheLibrary(t *testing.T) {
	line := rapid.StringMatching(`( {0,4})(- {1,2}){0,2}([ab]: {0,2})?([a1 :#,.'"\[\]{}?-]{0,5}|\[[a :,#'?-]{0,5}\]|\{a: [a :,-]{0,4}\})`)

	rapid.Check(t, func(t *rapid.T) {
		for range 200 {
			text := "a:\n" + strings.Join(rapid.SliceOfN(line, 1, 3).Draw(t, "lines"), "\n")
			if diff := differenceFromLibrary(text); diff != "" {
				t.Fatalf("%q (-library +simple):\n%s", text, diff)
			}
		}
	})
}

func FuzzSimpleParser(f *testing.F) {
	for text := range isSimple {
		f.Add(text[:min(len(text), 100)])
	}

	f.Fuzz(func(t *testing.T, text string) {
		if diff := differenceFromLibrary(text); diff != "" {
			t.Fatalf("-library +simple:\n%s", diff)
		}
	})
}
