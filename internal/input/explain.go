package input

import (
	"iter"
	"regexp"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/manifest"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// explain adds to the paths at which no rule's finding counts. Nothing explains a fault of the reading itself.
func explain(doc *manifest.Document, paths []manifest.Path) {
	if len(paths) == 0 {
		return
	}

	faulty := ast.NewSet()
	for _, fault := range doc.Faults() {
		faulty.Add(fault.Path.Term())
	}

	explained := ast.NewSet(terms.Items(ast.NewTerm(doc.Source()), "explained")...)

	for _, path := range paths {
		if term := path.Term(); !faulty.Contains(term) {
			explained.Add(term)
		}
	}

	doc.Annotate("explained", ast.NewTerm(explained))
}

// respelled gives the path and the text of each scalar that is sent in another spelling.
func respelled(doc *manifest.Document) iter.Seq2[manifest.Path, string] {
	return func(yield func(manifest.Path, string) bool) {
		for _, note := range terms.Items(ast.NewTerm(doc.Source()), "respelled") {
			if path, ok := manifest.PathOf(terms.At(note, "path")); ok && !yield(path, terms.Text(note, "text")) {
				return
			}
		}
	}
}

var (
	octalMode = regexp.MustCompile(`^0o?[0-7]{3}$`)
	modeField = regexp.MustCompile(`\.volumes\[[0-9]+\]\..*\.(defaultMode|items\[[0-9]+\]\.mode)$`)
)

// octalModes finds the file modes that were written in octal. The rule on modes is portable, so it sees only their values.
func octalModes(doc *manifest.Document) []manifest.Path {
	var paths []manifest.Path

	for path, text := range respelled(doc) {
		if octalMode.MatchString(text) && modeField.MatchString(path.String()) {
			paths = append(paths, path)
		}
	}

	return paths
}
