package chart

import (
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/fleetvet/fleetvet/internal/render"
)

// mayQuote returns the test for values that are worth trying in quotes.
func (e *examination) mayQuote() func(*render.Source, []any) bool {
	computed := sync.OnceValue(func() render.Computed {
		keys := render.Computed{}
		for _, text := range e.texts() {
			keys.Read(text)
		}

		return keys
	})

	return func(source *render.Source, path []any) bool {
		if e.SharesValues && slices.Contains(e.Release.Values, source) {
			return false
		}

		// A file inside an archive cannot be written.
		_, err := os.Stat(source.File)

		return err == nil && !computed().Has(path)
	}
}

// texts returns all that can be printed or run as a template: through tpl, files and values can be too.
func (e *examination) texts() [][]byte {
	texts := [][]byte{[]byte(strings.Join(e.Release.Set, "\n"))}

	for chart := range family(e.tree.root) {
		for _, file := range slices.Concat(chart.Templates, chart.Files) {
			texts = append(texts, file.Data)
		}
	}

	for _, source := range slices.Concat(e.tree.sources, e.Release.Values) {
		texts = append(texts, source.Data)
	}

	return texts
}
