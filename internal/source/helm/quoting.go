package helm

import (
	"slices"
	"strings"
	"sync"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/source/valuetrace"
)

// mayQuote returns the test for values that are worth trying in quotes.
func (r *renderer) mayQuote() func(*valuetrace.Source, fieldpath.Path) bool {
	computed := sync.OnceValue(func() valuetrace.Computed {
		keys := valuetrace.Computed{}
		for _, text := range r.texts() {
			keys.Read(text)
		}

		return keys
	})

	return func(source *valuetrace.Source, path fieldpath.Path) bool {
		if r.SharesValues && slices.Contains(r.Release.Values, source) {
			return false
		}

		// A file inside an archive cannot be written.
		_, err := r.Tree.Stat(source.File)

		return err == nil && !computed().Has(path)
	}
}

// texts returns all that can be printed or run as a template: through tpl, files and values can be too.
func (r *renderer) texts() [][]byte {
	texts := [][]byte{[]byte(strings.Join(r.Release.Set, "\n"))}

	for chart := range family(r.tree.root) {
		for _, file := range slices.Concat(chart.Templates, chart.Files) {
			texts = append(texts, file.Data)
		}
	}

	for _, source := range slices.Concat(r.tree.sources, r.Release.Values) {
		texts = append(texts, source.Data)
	}

	return texts
}
