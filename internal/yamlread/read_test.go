package yamlread_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

func inUTF16(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		data = order.AppendUint16(data, unit)
	}

	return string(data)
}

func aliasBomb() string {
	lines := []string{"a0: &a0 [x, x, x, x, x, x, x, x, x]"}
	for i := 1; i < 12; i++ {
		lines = append(lines, fmt.Sprintf("a%d: &a%d [%s]", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9)))
	}

	return strings.Join(lines, "\n")
}

// describe gives a line for each document: where it starts, and its value or its fault.
func describe(file, text string) string {
	var lines []string

	for _, doc := range yamlread.Read(file, []byte(text)) {
		if faults := doc.Notes.Problems(); len(faults) > 0 {
			lines = append(lines, fmt.Sprintf("%d: %s", doc.Locate(faults[0].Path).Line, faults[0].Reason))
		} else {
			lines = append(lines, fmt.Sprintf("%d: %v", doc.Start().Line, doc.Value))
		}
	}

	return strings.Join(lines, " | ")
}

const (
	dropped  = "the document has ended before this line, and kubectl silently drops all from here to the next --- line"
	replaced = "some bytes here are not UTF-8, and kubectl silently sends U+FFFD in their place; save the file as UTF-8"
)

var readCases = map[string]struct{ file, text, want string }{
	"empty":                             {"f.yaml", "# nothing\n---\n---\n", ""},
	"separators":                        {"f.yaml", "a: 1\n--- # two\na: 2\n--- \na: 3\n...\n", `1: {"a": 1} | 3: {"a": 2} | 5: {"a": 3}`},
	"dashes in a string":                {"f.yaml", "a: |\n  ---\n  b\n", `1: {"a": "---\nb\n"}`},
	"directive":                         {"f.yaml", "%YAML 1.2\n---\napiVersion: v1\n", `1: kubectl refuses a directive such as %YAML; delete the line | 3: {"apiVersion": "v1"}`},
	"another tool's directive":          {"f.yaml", "%YAML 1.2\n---\na: 1\n--- !thing\na: 2", `3: {"a": 1} | 4: {"a": 2}`},
	"content after ---":                 {"f.yaml", "apiVersion: v1\n--- {a: 1}", `1: {"apiVersion": "v1"} | 2: kubectl refuses a line that starts with --- and has more than a comment after it | 2: {"a": 1}`},
	"a tight comment after ---":         {"f.yaml", "a: 1\n---#b\na: 2", `1: {"a": 1} | 3: {"a": 2}`},
	"content after ...":                 {"f.yaml", "a: 1\n...\n\na: 2\n---\na: 3", `1: {"a": 1} | 4: ` + dropped + ` | 6: {"a": 3}`},
	"nothing after ...":                 {"f.yaml", "a: 1\n...\n# b\n%YAML 1.1\n---\na: 3", `1: {"a": 1} | 6: {"a": 3}`},
	"less indented than the first line": {"f.yaml", "  a: 1\nb: 2\n", `1: {"a": 1} | 2: ` + dropped},
	"no last line feed":                 {"f.yaml", "a: |\n  b", `1: {"a": "b\n"}`},
	"a bare tag":                        {"f.yaml", "a: ! 12", `1: {"a": "12"}`},
	"JSON and then YAML":                {"f.yaml", "{\"a\": \"\\/\"}\na: 2\n", `1: {"a": "/"} | 2: {"a": 2}`},
	"bad indentation":                   {"f.yaml", "a:\n  b:\n    c: 1\n    d: 2\n   e: 3\n", "5: not valid YAML: did not find expected key"},
	"a no-break space":                  {"f.yaml", "a:\u00A01\nb: 2\n", "2: not valid YAML: mapping values are not allowed in this context; this line or the one above holds a no-break space (U+00A0)"},
	"a tab between comments":            {"f.yaml", "a:\n# b\n\t# c\n  d: 1\n", "3: not valid YAML: found character that cannot start any token; the line is indented with a tab"},
	"an open bracket":                   {"f.yaml", "a: 1\nb: [c,\n  d\ne: 1\n", "2: not valid YAML: did not find expected ',' or ']'"},
	"an unknown anchor":                 {"f.yaml", "a: &bc 1\nb: *bc\nc: *b\n", "3: not valid YAML: unknown anchor; put text that starts with \"*\" in quotes"},
	"a control character":               {"f.yaml", "a: 1\nb: \x1b\n", "2: not valid YAML: control characters are not allowed"},
	"mixed line ends":                   {"f.yaml", "a: 1\r\n---\r\na: 2\n---\na: 3", `1: {"a": 1} | 3: {"a": 2} | 5: {"a": 3}`},
	"carriage returns":                  {"f.yaml", "a: 1\r---\ra: 2\r", `1: {"a": 1} | 3: ` + dropped},
	"byte-order mark":                   {"f.yaml", "\uFEFFa: 1\n", `1: {"a": 1}`},
	"files joined by cat":               {"f.yaml", "\uFEFFa: 1\n---\n\uFEFFa: 3\n", `1: {"a": 1} | 3: {"a": 3}`},
	"UTF-16, little":                    {"f.yaml", inUTF16(binary.LittleEndian, "a: é😀\r\n"), `1: {"a": "é😀"}`},
	"UTF-16, big, JSON":                 {"f.json", inUTF16(binary.BigEndian, `{"a": 1}`), `1: {"a": 1}`},
	"UTF-16, cut short":                 {"f.yaml", inUTF16(binary.LittleEndian, "a: 1\nb: c") + "x", "2: " + replaced},
	"Latin-1":                           {"f.yaml", "a: 1\nb: caf\xe9\n", "2: " + replaced},
	"Latin-1 in a comment":              {"f.yaml", "a: 1 # caf\xe9\n", `1: {"a": 1}`},
	"binary":                            {"f.yaml", "\x7fELF\x00", "1: the file holds a NUL byte: it is binary, or UTF-16 without a byte-order mark"},
	"every digit":                       {"f.yaml", "a: -0_123456789012345678901234567890", `1: {"a": -123456789012345678901234567890}`},
	"every digit in JSON":               {"f.json", `{"a": 18446744073709551617, "b": 1.0}`, `1: {"a": 18446744073709551617, "b": 1}`},
	"concatenated JSON":                 {"-", "{\"a\": 1}{\"a\": 2}\n\n{\"a\":\t\"\\ud83d\\ude00\\/\"}", `1: {"a": 1} | 1: {"a": 2} | 3: {"a": "😀/"}`},
	"JSON between dashes":               {"f.yaml", "{\"a\": 1}\n---\n{\"a\": 2}\n", `1: {"a": 1} | 3: {"a": 2}`},
	"flow YAML":                         {"f.json", "{a: on}", `1: {"a": true}`},
	"broken JSON":                       {"f.json", "{\n\"a\": 1\n\"b\": 2}", `3: not valid JSON: invalid character '"' after object key:value pair`},
	"JSON cut short":                    {"f.json", "{\n\"a\": [1,\n", "2: not valid JSON: unexpected end of JSON input"},
	"huge JSON exponent":                {"f.json", `{"a": 1e999999999}`, "1: the value is beyond the range of a float64, so it cannot be read"},
	"infinity":                          {"f.yaml", "a:\n  b: .inf", "2: the value is not a finite number, so it cannot be sent as JSON"},
	"one broken document":               {"f.yaml", "a: 1\n---\na: \"x\nb: 2\n---\na: 3", `1: {"a": 1} | 3: not valid YAML: found unexpected end of stream | 6: {"a": 3}`},
	"unrendered template":               {"f.yaml", "a: {{ .Values.a }}", "1: a map or a list cannot be a key; is this a template that was not rendered?"},
	"anchor within itself":              {"f.yaml", "a: &x\n  b: *x", `2: the anchor "x" contains itself`},
	"alias bomb":                        {"f.yaml", aliasBomb(), "6: aliases expand to more than 250000 values"},
	"deep JSON":                         {"f.json", strings.Repeat("[", 600) + strings.Repeat("]", 600), "1: the document is nested more than 512 levels deep"},
	"list": {
		"f.yaml", "apiVersion: v1\nitems:\n- a: 1\n- {apiVersion: v1, kind: List, items: [{a: 2}]}\nkind: List",
		`3: {"a": 1} | 4: {"a": 2}`,
	},
	"typed list": {
		"f.yaml", "apiVersion: agones.dev/v1\nkind: FleetList\nitems:\n- a: 1",
		`4: {"a": 1, "apiVersion": "agones.dev/v1", "kind": "Fleet"}`,
	},
	"list with items twice": {"f.yaml", "apiVersion: v1\nkind: List\nitems: []\nitems: []", "4: the key is given twice"},
	"a kind that only ends in List": {
		"f.yaml", "{apiVersion: a/v1, kind: AllowList, items: [x]}",
		`1: {"apiVersion": "a/v1", "items": ["x"], "kind": "AllowList"}`,
	},
}

func TestRead(t *testing.T) {
	for name, c := range readCases {
		t.Run(name, func(t *testing.T) {
			if got := describe(c.file, c.text); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func path(steps string) fieldpath.Path {
	parsed, _ := fieldpath.FromTerm(ast.MustParseTerm(steps))

	return parsed
}

func TestLocate(t *testing.T) {
	doc := yamlread.Read("f.yaml", []byte("skipped: 1\r\n---\r\nbase: &b\r\n  é: \"x\"\r\nspec:\r\n  <<: *b\r\n  ports:\r\n  - name: a\r\n    name: bb\r\n"))[1]

	for steps, want := range map[string]string{
		`[]`:                           "3:1 base",
		`["spec", "é"]`:                `4:6 "x"`,
		`["spec", "ports"]`:            "7:3 ports",
		`["spec", "ports", 0, "name"]`: "9:11 bb",
		`["spec", "ports", 0, "none"]`: "8:5 name",
		`["spec", "none", "deeper"]`:   "5:1 spec",
	} {
		at := doc.Locate(path(steps))

		marked := string([]rune(at.Excerpt)[at.Column-at.ExcerptColumn:][:at.Width])
		if got := fmt.Sprintf("%d:%d %s", at.Line, at.Column, marked); got != want {
			t.Errorf("%s: got %s, want %s", steps, got, want)
		}
	}
}

func TestLocateCutsALongLine(t *testing.T) {
	doc := yamlread.Read("f.json", []byte(`{} {"a": "`+strings.Repeat("é", 5000)+`", "b": 12345}`))[1]

	at := doc.Locate(path(`["b"]`))
	if rest := string([]rune(at.Excerpt)[at.Column-at.ExcerptColumn:]); at.Column != 5019 || rest != "12345}" {
		t.Errorf("got column %d and %q", at.Column, rest)
	}
}

func TestIgnoreComments(t *testing.T) {
	doc := yamlread.Read("f.yaml", []byte(`a: 1 # fleetvet:ignore x/y the reason
# fleetvet:ignore x/y
# fleetvet:ignore x/z

b: 2
c: "text # fleetvet:ignore x/y"
d: |
  # fleetvet:ignore x/y
e: 3
`))[0]

	var got []string

	for line := range 10 {
		for _, rule := range []string{"x/y", "x/z"} {
			if slices.Contains(doc.Ignores(line), rule) {
				got = append(got, fmt.Sprint(line, " ", rule))
			}
		}
	}

	if diff := cmp.Diff([]string{"1 x/y", "5 x/y", "5 x/z"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAnIgnoreCommentReachesPastASeparator(t *testing.T) {
	for text, want := range map[string][]string{
		"# fleetvet:ignore x/y\n---\nb: 1":            {"x/y"},
		"--- # fleetvet:ignore x/y\nb: 1":             {"x/y"},
		"a: 1\n# fleetvet:ignore x/y\n---\n\nb: 1":    {"x/y"},
		"a: 1\n--- # fleetvet:ignore x/y\nb: 1":       {"x/y"},
		"a: 1 # fleetvet:ignore x/y\n---\nb: 1":       nil,
		"a: |\n  # fleetvet:ignore x/y\n---\nb: 1":    nil,
		"# fleetvet:ignore x/y\n---\na: 1\n---\nb: 1": nil,
	} {
		docs := yamlread.Read("f.yaml", []byte(text))
		if last := docs[len(docs)-1]; !slices.Equal(last.Ignores(last.Start().Line), want) {
			t.Errorf("%q: got %v", text, last.Ignores(last.Start().Line))
		}
	}
}

func TestAPlaceholderHasNoTypeToBlame(t *testing.T) {
	doc := yamlread.Read("f.yaml", []byte("name: {{name}}"))[0]
	if got := doc.Value.String(); got != `{"name": null}` || len(doc.Notes.Problems()) != 1 {
		t.Errorf("got %s, with the faults %v", got, doc.Notes.Problems())
	}
}

func TestADocumentIsPlacedAfterOthersWereRead(t *testing.T) {
	docs := yamlread.Read("f.yaml", []byte("a:\n  b: 0755\n---\nc: [1, 2]\nd: 3\n"))

	if at := docs[0].Locate(fieldpath.Path{ast.StringTerm("a"), ast.StringTerm("b")}); at.Line != 2 || at.Column != 6 {
		t.Errorf("got %+v", at)
	}

	if got := docs[1].Spellings(); len(got) != 3 {
		t.Errorf("got %v", got)
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range readCases {
		f.Add(c.text, c.file == "f.json")
	}

	f.Fuzz(func(t *testing.T, text string, isJSON bool) {
		file := map[bool]string{false: "f.yaml", true: "f.json"}[isJSON]

		for _, doc := range yamlread.Read(file, []byte(text)) {
			if _, err := ast.JSON(doc.Value); err != nil {
				t.Fatalf("the value is not JSON: %v", err)
			}

			doc.Ignores(1)

			for _, fault := range doc.Notes.Problems() {
				if doc.Locate(fault.Path).Line < 1 {
					t.Fatalf("%q has no line", fault.Reason)
				}
			}
		}
	})
}

func TestADocumentCanBeSharedBetweenGoroutines(t *testing.T) {
	const keys = 2000

	var text strings.Builder
	for i := range keys {
		fmt.Fprintf(&text, "k%d: {a: 1} # fleetvet:ignore x/y\n", i)
	}

	doc := yamlread.Read("f.yaml", []byte(text.String()))[0]

	var readers sync.WaitGroup

	for range 8 {
		readers.Go(func() {
			for i := range keys {
				at := doc.Locate(fieldpath.New(fmt.Sprint("k", i), "a"))
				if at.Line != i+1 || len(doc.Ignores(at.Line)) != 1 {
					t.Errorf("key %d is on line %d, which ignores %q", i, at.Line, doc.Ignores(at.Line))
				}
			}

			if got := len(doc.Spellings()); got != keys {
				t.Errorf("got %d spellings", got)
			}
		})
	}

	readers.Wait()
}

func TestOnlyACollectionKeyIsMarkedAsOne(t *testing.T) {
	faults := yamlread.Read("f.yaml", []byte("a: {{ name }}\nb: {~: 1}\n"))[0].Notes.Faults
	if len(faults) != 2 || !faults[0].IsCollectionKey || faults[1].IsCollectionKey {
		t.Errorf("got %+v", faults)
	}
}
