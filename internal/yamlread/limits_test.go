package yamlread_test

import (
	"strings"
	"testing"

	"github.com/fleetvet/fleetvet/internal/yamlread"
)

func TestInputPastALimitIsRefused(t *testing.T) {
	const (
		object  = "apiVersion: v1\nkind: ConfigMap\n"
		list    = "apiVersion: v1\nkind: List\n"
		aliases = "aliases expand to more than 250000 values"
		values  = "the document holds more than 1048576 values"
	)

	repeat := strings.Repeat

	for name, c := range map[string]struct{ file, text, want string }{
		"open brackets":        {"f.yaml", repeat("[", 100_000), "depth"},
		"open JSON brackets":   {"f.json", repeat("[", 100_000), "depth"},
		"dashes":               {"f.yaml", repeat("- ", 100_000) + "x", "depth"},
		"aliases across items": {"f.yaml", list + "a: &a [" + repeat("x,", 1000) + "]\nitems: [" + repeat("{b: *a},", 250) + "]", "4: " + aliases},
		"aliases as keys":      {"f.yaml", "a: &a " + repeat("x", 256_000) + "\nb: [" + repeat("{*a : 1},", 250) + "]", "2: " + aliases},
		"a list within itself": {"f.yaml", "&a {apiVersion: v1, kind: List, items: [*a]}", `1: the anchor "a" contains itself`},
		"small values":         {"f.yaml", "a: [" + repeat("1,", 1<<20) + "]", "1: " + values},
		"small JSON values":    {"f.json", "[" + repeat("1,", 1<<20) + "1]", "1: " + values},
		"separators":           {"f.yaml", repeat("---\n#\n", 2_000_000), "2000002: the file holds more than 1000000 documents"},
		"JSON documents":       {"f.json", repeat("{}", 2_000_000), "1: the file holds more than 1000000 documents"},
		"deep notes":           {"f.yaml", object + "a: " + repeat("[", 500) + repeat("on,", 4000) + repeat("]", 500), "1: too many keys and values"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := describe(c.file, c.text); !strings.Contains(got, c.want) || strings.Contains(got, " | ") {
				t.Errorf("got %.200s", got)
			}
		})
	}
}

func TestValuesAreCountedOutsideJSONStrings(t *testing.T) {
	text := yamlread.Split("f.json", []byte(`{"a": "\\", "b": "\",[{", "c": [1, 2]}`))[0]
	if text.HasMoreValuesThan(5) || !text.HasMoreValuesThan(4) {
		t.Error("want 5 values")
	}
}
