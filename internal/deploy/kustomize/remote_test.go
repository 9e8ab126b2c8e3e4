package kustomize

import (
	"strings"
	"testing"
)

var clones = map[string]string{
	"github.com/org/repo/base?ref=v1":                  "https://github.com/org/repo base v1",
	"https://github.com/org/repo//a/b?version=v1":      "https://github.com/org/repo a/b v1",
	"git::https://git.example/a/b/c.git/base":          "https://git.example/a/b/c.git base ",
	"git@github.com:org/repo.git/base?ref=v2&version=": "git@github.com:org/repo.git base v2",
	"ssh://git@github.com/org/repo":                    "git@github.com:org/repo  ",
	"ssh://git@git.example:2222/org/repo/base":         "ssh://git@git.example:2222/org/repo base ",
	"git@git.example:org/repo/base":                    "git@git.example:org/repo base ",
	"https://dev.example/org/project/_git/repo/base":   "https://dev.example/org/project/_git/repo base ",
	"https://git.example/repo":                         "  ",
	"file:///tmp/repo//base":                           "  ",
	"oci://registry.example/org/repo":                  "  ",
}

func TestCloneURLs(t *testing.T) {
	t.Parallel()

	for name, want := range clones {
		if parsed := parseClone(name); parsed.URL+" "+parsed.dir+" "+parsed.Ref != want {
			t.Errorf("%s: got %+v, want %q", name, parsed, want)
		}
	}
}

func FuzzCloneURLs(f *testing.F) {
	for name := range clones {
		f.Add(name)
	}

	f.Fuzz(func(t *testing.T, name string) {
		if parsed := parseClone(name); strings.Contains(parsed.URL, "?") || strings.HasPrefix(parsed.URL, "-") || !strings.Contains(name, parsed.dir) {
			t.Errorf("%q: got %+v", name, parsed)
		}
	})
}
