package yamlread

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
)

// summarise gives all that a caller can learn of the documents in some texts.
func summarise(texts []*Text) []string {
	var lines []string

	for _, text := range texts {
		for _, doc := range text.Documents() {
			at := doc.Locate(fieldpath.Path{ast.StringTerm("a")})
			lines = append(lines, fmt.Sprint(doc.Value, doc.Notes, doc.Start().Line, at.Line, at.Column, doc.Ignores(at.Line)))

			if whole := doc.Whole(); whole != nil {
				lines = append(lines, fmt.Sprint("the whole is ", whole.Start().Line, whole.Value.Hash()))
			}
		}
	}

	return lines
}

func TestCuttingAListChangesNoDocument(t *testing.T) {
	const (
		yamlHead = "a: 0\n---\napiVersion: v1\nitems:\n"
		yamlTail = "kind: List\nmetadata:\n  resourceVersion: \"\"\n"
	)

	filler := strings.Repeat("x", 8<<10)

	for name, c := range map[string]struct {
		head, item, tail string
		isCut            bool
	}{
		"kubectl's YAML":  {yamlHead, "- a: on\n  b:\n  - %s\n", yamlTail, true},
		"indented, CRLF":  {"kind: List\r\napiVersion: v1\r\nitems: \r\n", "  - a: 1\r\n    b: %s\r\n", "", true},
		"comments":        {yamlHead, "\n# above\n- a: 1\n# inside\n  b: %s\n", "# end\n" + yamlTail, true},
		"blocks of text":  {yamlHead, "- a: |+\n    - b: %s\n\n    # text\n\n", yamlTail, true},
		"shell and globs": {yamlHead, "- {a: 'x && y 2>&1 *.z', b: %s}\n", yamlTail, true},
		"typed":           {"kind: FleetList\napiVersion: agones.dev/v1\nitems:\n", "- a: %s\n", "", true},
		"nested lists":    {yamlHead, "- {apiVersion: v1, kind: List, items: [{a: %s}, {a: 2}]}\n", yamlTail, true},
		"JSON":            {"{}\n {\"apiVersion\": \"v1\", \"items\": [", "{\"é\": \"%s\", \"a\": 1.0},\n\t", `{"a": 1}], "kind": "List"}`, true},

		"a separator first": {"---\napiVersion: v1\nitems:\n", "-\n  a: %s\n", yamlTail, true},
		"a script":          {yamlHead, "- a: |\n    echo >&2 $((delay*2)) %s\n", yamlTail, true},
		"aliases":           {yamlHead + "- &first {a: 1}\n", "- {<<: *first, b: %s}\n", "- *first\n" + yamlTail, true},
		"ignore comments":   {yamlHead, "  # fleetvet:ignore x/y\n- a: %s\n", yamlTail, true},
		"a quoted comment":  {yamlHead, "- a: |\n    %s\n    # fleetvet:ignore x/y\n", yamlTail, true},
		"a plain value":     {yamlHead, "- a: %s\n", "- 7\n" + yamlTail, true},
		"other line breaks": {yamlHead, "- a: %s\r  b: 1\n", yamlTail, true},
		"items in a string": {yamlHead + "- a: 1\n- a: '\n", "- a: %s\n", "- b'\n- a: 2\n" + yamlTail, true},
		"an indented root":  {"  apiVersion: v1\n  kind: List\n  items: # all\n", "  - a: %s\n", "", true},

		"all in a string":  {"apiVersion: v1\nkind: List\nb: '\nitems:\n", "- a: %s\n", "'\nitems: []\n", false},
		"a decoy item":     {"apiVersion: v1\nkind: List\nb: '\nitems:\n", "- a: %s\n", "'\nitems: [{}]\n", false},
		"typed, of values": {"apiVersion: a/v1\nkind: AllowList\nitems:\n", "- %s\n", "", false},
		"unindented flow":  {yamlHead, "- {a: %s\n}\n", yamlTail, false},
		"items twice":      {yamlHead, "- a: %s\n", "items: []\n" + yamlTail, false},
		"no list":          {yamlHead, "- a: %s\n", "kind: Basket\n", false},
		"JSON of values":   {`{"apiVersion": "a/v1", "kind": "AllowList", "items": [`, `"%s",`, `""]}`, false},
	} {
		t.Run(name, func(t *testing.T) {
			texts := Split("f.yaml", []byte(c.head+strings.Repeat(fmt.Sprintf(c.item, filler), 40)+c.tail))
			list := texts[len(texts)-1]

			items := list.cutList(MaxAliased)
			if isCut := len(items) > 1; isCut != c.isCut {
				t.Fatalf("cut = %t", isCut)
			}

			if diff := cmp.Diff(summarise([]*Text{list}), summarise(items)); diff != "" {
				t.Error(strings.ReplaceAll(diff, filler, "x"))
			}
		})
	}
}

func TestOnlyARealAliasMakesAListCountAsOne(t *testing.T) {
	const limit = 5000

	list := "apiVersion: v1\nkind: List\nitems:\n- &first {a: 1}\n" + strings.Repeat("- a: "+strings.Repeat("x", 40)+"\n", 2*limit)

	for last, want := range map[string]string{
		"- a: echo &first *first\n": "",
		"- *first\n":                "in quotes), and as a whole the document holds more than 5000 values; --max-document-size",
	} {
		var reasons []string

		for _, part := range Split("f.yaml", []byte(list+last))[0].cutList(limit) {
			for _, doc := range part.Documents() {
				if doc.IsUnreadable {
					reasons = append(reasons, doc.Notes.Faults[0].Reason)
				}
			}
		}

		if got := strings.Join(reasons, ""); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%q: got %q", last, got)
		}
	}
}
