package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

var localLink = regexp.MustCompile(`\]\(([\w./-]+)(?:#[\w-]+)?\)`)

func TestLinksLeadToFiles(t *testing.T) {
	pages, _ := filepath.Glob("*.md")

	for _, page := range append(pages, "../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}

		for _, link := range localLink.FindAllSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), string(link[1]))); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
