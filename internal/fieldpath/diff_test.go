package fieldpath_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
)

func TestDiffGivesTheDeepestDifferences(t *testing.T) {
	before := ast.MustParseTerm(`{"a": [1, 2, 3], "b": {"c": 1}, "d": {}, "same": [{}]}`)
	after := ast.MustParseTerm(`{"a": [1, 5], "b": {"e": null}, "d": [], "same": [{}]}`)

	var got []string
	for _, changed := range fieldpath.Diff(before.Value, after.Value) {
		got = append(got, fmt.Sprint(changed.Path, " ", changed.Before != nil, changed.After != nil))
	}

	if want := []string{"a[1] true true", "a[2] true false", "b.e false true", "b.c true false", "d true true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
