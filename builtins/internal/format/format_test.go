package format_test

import (
	"testing"

	"github.com/fleetvet/fleetvet/builtins/internal/format"
)

func TestFormats(t *testing.T) {
	for name, texts := range map[string]struct{ good, bad []string }{
		"descending-path": {[]string{"/a", "a..b", "..a"}, []string{"..", "/a/../b", "a/.."}},
		"relative-path":   {[]string{"", ".", "a/b", "..a"}, []string{"/a", "../a"}},
		"volume-file":     {[]string{"a", ".a", "a/..b"}, []string{"/a", "..a", "a/../b"}},
		"dns-prefix":      {[]string{"a.b", "a-"}, []string{"-", "a.", "A"}},
		"quantity":        {[]string{"1", "1e3", "250m"}, []string{"", "1MB", "1e999999999"}},
	} {
		check, _ := format.Lookup(name)

		for _, text := range texts.good {
			if !check(text) {
				t.Errorf("%s refuses %q", name, text)
			}
		}

		for _, text := range texts.bad {
			if check(text) {
				t.Errorf("%s takes %q", name, text)
			}
		}
	}
}
