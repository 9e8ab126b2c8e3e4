package document_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
)

func TestSourceNotesWhatTheReadingChanged(t *testing.T) {
	doc := document.Read("f.yaml", []byte(`base: &base {tier: silver}
on: 1.10
big: 9007199254740993.0
tier: gold
<<: *base
limit: "4.32e+08"
limit: 3
`))[0]

	want := ast.MustParseTerm(`{
		"role": "other",
		"retyped_keys": [{"path": ["true"], "text": "on"}],
		"respelled": [
			{"path": ["true"], "text": "1.10", "value": 1.1, "rounded": false},
			{"path": ["big"], "text": "9007199254740993.0", "value": 9007199254740992, "rounded": true},
		],
		"merged_over": [{"path": ["tier"], "line": 4}],
		"printed": [{"path": ["limit"], "value": "4.32e+08"}],
		"duplicates": [{"path": ["limit"], "line": 6, "same": false}],
	}`)
	got, err := doc.Source()
	if err != nil {
		t.Fatal(err)
	}

	if diff := cmp.Diff(want.String(), got.String()); diff != "" {
		t.Error(diff)
	}
}
