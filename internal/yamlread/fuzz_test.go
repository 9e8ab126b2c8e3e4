package yamlread

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
)

// listSeeds are a head, an item that is repeated, and a tail.
var listSeeds = [][3]string{
	{"apiVersion: v1\nitems:\n", "- a: on\n  b:\n  - c\n", "kind: List\nmetadata: {}\n"},
	{"a: 0\n---\nkind: FleetList\r\napiVersion: agones.dev/v1\r\nitems: # all\r\n", "  - a: |+\r\n      - b\r\n\r\n# c\r\n", "--- # d\na: 1\n"},
	{"apiVersion: v1\nkind: List\nitems:\n- &a {a: 1}\n", "- {<<: *a, b: 'c'}\n", "- *a\n"},
	{"apiVersion: v1\nkind: List\nb: '\nitems:\n", "- a: 1\n", "'\nitems: []\n"},
	{"apiVersion: a/v1\nkind: AllowList\nitems:\n", "- a: 1\n", "- 7\n"},
	{"{}\n {\"apiVersion\": \"v1\",\n\"items\": [", "{\"é\": [\"]\"], \"a\": 1.0}, ", `{"a": 1}], "kind": "List"} {"a": 2}`},
	{`{"apiVersion": "v1", "kind": "PodList", "items": [`, "\n\t{\"a\": null},", "{}]}\n"},
	{"", "---\na: 1\n", ""},
	{"a: 1\n", "---\n", "---#a"},
}

// readable returns the value and position of each document, or false if one cannot be read.
func readable(texts []*Text) (lines []string, ok bool) {
	for _, text := range texts {
		for _, doc := range text.Documents() {
			if doc.IsUnreadable {
				return nil, false
			}

			at := doc.Locate(fieldpath.New("a"))
			lines = append(lines, fmt.Sprint(doc.Value, doc.Start().Line, at.Line, at.Column))
		}
	}

	return lines, true
}

func FuzzCutList(f *testing.F) {
	for _, seed := range listSeeds {
		f.Add(seed[0], seed[1], seed[2])
	}

	f.Fuzz(func(t *testing.T, head, item, tail string) {
		// A few long items make a List long enough, and parse quickly.
		padding := "#" + strings.Repeat("x", partSize) + "\n"
		if strings.HasPrefix(head, "{") {
			padding = strings.Repeat(" ", partSize)
		}

		for _, whole := range Split("f.yaml", []byte(head+strings.Repeat(item+padding, longList/partSize)+tail)) {
			want, isReadable := readable([]*Text{whole})

			if got, ok := readable(whole.cutList(MaxAliased)); ok != isReadable || !slices.Equal(got, want) {
				t.Fatalf("the whole gives %.500q, and its parts %.500q", want, got)
			}
		}
	})
}

func inPieces(t *testing.T, text string, size int64) (pieces []Piece, texts []*Text) {
	t.Helper()

	pieces, err := Pieces(io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))), size)
	if err != nil {
		t.Fatal(err)
	}

	for _, piece := range pieces {
		more, err := piece.Split("f.yaml")
		if err != nil {
			t.Fatal(err)
		}

		texts = append(texts, more...)
	}

	return pieces, texts
}

func TestKubectlsOutputIsReadInPieces(t *testing.T) {
	for _, i := range []int{0, 1, 5, 6, 7} {
		text := listSeeds[i][0] + strings.Repeat(listSeeds[i][1], 100) + listSeeds[i][2]
		pieces, texts := inPieces(t, text, 100)

		if slices.ContainsFunc(pieces, func(piece Piece) bool { return piece.Size() > 200 }) {
			t.Errorf("%q is not cut", listSeeds[i])
		}

		want, _ := readable(Split("f.yaml", []byte(text)))
		if got, _ := readable(texts); !slices.Equal(got, want) || len(got) < 100 {
			t.Errorf("%q: %s", listSeeds[i], cmp.Diff(want, got))
		}
	}
}

// otherLineBreaks count as lines only for the parser. Pieces count those that an editor shows.
var otherLineBreaks = regexp.MustCompile(`\r[^\n]|[\x{85}\x{2028}\x{2029}]`)

func FuzzPieces(f *testing.F) {
	for _, seed := range listSeeds {
		f.Add(seed[0] + strings.Repeat(seed[1], 3) + seed[2])
	}

	f.Fuzz(func(t *testing.T, text string) {
		_, texts := inPieces(t, text, 1)
		want, isReadable := readable(Split("f.yaml", []byte(text)))

		// Pieces may refuse more than the whole does, but never give other documents.
		if got, ok := readable(texts); ok && isReadable && !slices.Equal(got, want) && utf8.ValidString(text) && !otherLineBreaks.MatchString(text) {
			t.Fatalf("-whole +pieces:\n%s", cmp.Diff(want, got))
		}
	})
}

func FuzzJSON(f *testing.F) {
	for _, seed := range []string{
		`{"a": [1, -0, 1.5e3, 9007199254740993, true, null, {}], "b": "\"\\\u00e9\ud83d\ude00\/"}`, "[\t\"é\",\r\n[[]]]", `{"<<": {"a": "on"}, "": "1"}`,
	} {
		f.Add(seed)
	}

	f.Fuzz(func(t *testing.T, text string) {
		texts := splitJSON("f.json", []byte(text))

		var want, got any
		if len(texts) != 1 || !utf8.ValidString(text) || json.Unmarshal([]byte(text), &want) != nil {
			return
		}

		doc := Split("f.json", []byte(text))[0].Parse()[0].Document()
		if doc.IsUnreadable {
			if reason := doc.Notes.Faults[0].Reason; !strings.Contains(reason, fmt.Sprint(MaxDepth)) {
				t.Fatalf("valid JSON is refused: %s", reason)
			}

			return
		}

		value, _ := ast.JSON(doc.Value)
		encoded, _ := json.Marshal(value)

		if err := json.Unmarshal(encoded, &got); err != nil || !cmp.Equal(got, want) {
			t.Fatalf("%v\n-encoding/json +ours:\n%s", err, cmp.Diff(want, got))
		}
	})
}

func FuzzIgnores(f *testing.F) {
	for _, seed := range []string{
		"a: 1 # fleetvet:ignore x/y why\n", "# fleetvet:ignore x\n---\n\n- a\n", "a: |\n  # fleetvet:ignore x/y\nb: ' # fleetvet:ignore z'\n", "a:\r  #fleetvet:ignore a.b\r  - 1",
	} {
		f.Add(seed)
	}

	f.Fuzz(func(t *testing.T, text string) {
		decoded, _ := ToUTF8([]byte(text))
		lines := splitLines(decoded)

		for _, doc := range Read("f.yaml", []byte(text)) {
			for line := 1; line <= len(lines); line++ {
				for _, rule := range doc.Ignores(line) {
					if !slices.ContainsFunc(lines[:line], func(above []byte) bool {
						_, rest, _ := strings.Cut(string(above), ignoreMarker)

						return strings.Contains(rest, rule)
					}) {
						t.Fatalf("line %d ignores %q, which no comment at or above it names", line, rule)
					}
				}
			}
		}
	})
}
