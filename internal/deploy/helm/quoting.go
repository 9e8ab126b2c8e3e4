package helm

import (
	"slices"
	"sync"

	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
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
		if i := slices.Index(r.layers, source); i >= 0 && r.Release.Values[i].Kind != fileLayer {
			return false
		}

		// A file inside an archive cannot be written.
		_, err := r.Tree.Stat(source.File)

		return err == nil && !computed().Has(path)
	}
}

// texts returns all that can be printed or run as a template: through tpl, files and values can be too.
func (r *renderer) texts() [][]byte {
	var texts [][]byte

	for chart := range family(r.tree.root) {
		for _, file := range slices.Concat(chart.Templates, chart.Files) {
			texts = append(texts, file.Data)
		}
	}

	for _, source := range slices.Concat(r.tree.sources, r.layers) {
		texts = append(texts, source.Data)
	}

	return texts
}
