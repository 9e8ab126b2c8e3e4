package finding_test

import (
	"crypto/sha256"
	"slices"
	"testing"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
)

func key(message string, value byte, isCollection bool) finding.Key {
	return finding.Key{Rule: "a/b", Field: "spec", Message: message, Value: finding.Digest{value}, IsCollection: isCollection}
}

func TestPair(t *testing.T) {
	for name, test := range map[string]struct {
		keys, earlier []finding.Key
		want          []int
	}{
		"a reworded finding is old":     {[]finding.Key{key("x", 1, false)}, []finding.Key{key("y", 1, false)}, []int{0}},
		"another wrong value is new":    {[]finding.Key{key("x", 2, false)}, []finding.Key{key("x", 1, false)}, []int{-1}},
		"a map that was edited is old":  {[]finding.Key{key("x", 2, true)}, []finding.Key{key("x", 1, true)}, []int{0}},
		"another fault of a map is new": {[]finding.Key{key("y", 2, true)}, []finding.Key{key("x", 1, true)}, []int{-1}},
		"a repeat is new":               {[]finding.Key{key("x", 1, false), key("x", 1, false)}, []finding.Key{key("x", 1, false)}, []int{0, -1}},
		"the exact match wins":          {[]finding.Key{key("y", 1, false), key("x", 1, false)}, []finding.Key{key("x", 1, false)}, []int{-1, 0}},
	} {
		if got := finding.Pair(test.keys, test.earlier); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestAFingerprintNeverChanges(t *testing.T) {
	found := finding.Finding{Rule: "a/b", Message: "m", Path: fieldpath.New("spec", "ports").Index(0)}
	found.Object.Kind, found.Object.Namespace, found.Object.Name, found.At.Line = "Fleet", "games", "arena", 7

	if found.Fingerprint("f.yaml") != sha256.Sum256([]byte(`["a/b" "f.yaml" "Fleet games/arena" "spec.ports[0]"]`)) {
		t.Error("that of a built-in rule has changed")
	}

	found.Policy = &finding.Policy{}
	if found.Fingerprint("f.yaml") != sha256.Sum256([]byte(`["a/b" "f.yaml" "Fleet games/arena" "spec.ports[0]" "m"]`)) {
		t.Error("that of a user's policy has changed")
	}
}

func TestFindingsAreOrderedByPlaceAndThenByRule(t *testing.T) {
	at := func(file string, line int) finding.Location {
		return finding.Location{File: file, Position: finding.Position{Line: line}}
	}
	ordered := []finding.Finding{
		{At: at("a", 2), Rule: "z"},
		{At: at("a", 10), Rule: "a"},
		{At: at("a", 10), Rule: "b"},
		{At: at("a", 10), Rule: "b", Policy: &finding.Policy{Query: "data.main.deny"}},
		{At: at("b", 1), Rule: "a"},
	}

	for i, next := range ordered[1:] {
		if finding.Compare(ordered[i], next) >= 0 || finding.Compare(next, ordered[i]) <= 0 {
			t.Errorf("finding %d does not come before the next", i)
		}
	}
}

func TestEachReasonHasItsOwnIDAndIsExplained(t *testing.T) {
	seen := map[string]bool{}

	for _, reason := range finding.Reasons {
		if seen[reason.ID] || reason.Noun == "" || reason.About == "" {
			t.Errorf("%q is repeated, or lacks a text", reason.ID)
		}

		seen[reason.ID] = true
	}
}
