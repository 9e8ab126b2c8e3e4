package chart

import (
	"os"
	"regexp"
	"slices"
	"sync"

	"github.com/fleetvet/fleetvet/internal/render"
)

var (
	action = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	// computing matches an action that tests or calculates, where text would behave otherwise than a number.
	computing = regexp.MustCompile(`[\s({|-](if|ternary|not|and|or|eq|ne|lt|le|gt|ge|kindIs|kindOf|typeIs|typeOf|` +
		`(add|add1|sub|mul|div|max|min)f?|mod|floor|ceil|round|until|untilStep)\s|%[-+ #0-9.]*[dfeg]`)
	name = regexp.MustCompile(`[."]([\w-]+)`)
)

// mayQuote returns the test for values that are safe to try in quotes. A render
// shows only the branches that it takes, so this reads the others too.
func (e *examination) mayQuote() func(*render.Source, []any) bool {
	computed := sync.OnceValue(e.computedNames)

	return func(source *render.Source, path []any) bool {
		if e.SharesValues && slices.Contains(e.Release.Values, source) {
			return false
		}

		// A file inside an archive cannot be written.
		if _, err := os.Stat(source.File); err != nil {
			return false
		}

		for _, step := range slices.Backward(path) {
			if key, isKey := step.(string); isKey {
				return !computed()[key]
			}
		}

		return false
	}
}

// computedNames returns the keys that are named in an action that tests or calculates.
func (e *examination) computedNames() map[string]bool {
	var texts [][]byte

	for chart := range family(e.tree.root) {
		for _, file := range slices.Concat(chart.Templates, chart.Files) {
			texts = append(texts, file.Data)
		}
	}

	// Values can hold templates too.
	for _, source := range slices.Concat(e.tree.sources, e.Release.Values) {
		texts = append(texts, source.Data)
	}

	names := map[string]bool{}

	for _, text := range texts {
		for _, code := range action.FindAll(text, -1) {
			if computing.Match(code) {
				for _, match := range name.FindAllSubmatch(code, -1) {
					names[string(match[1])] = true
				}
			}
		}
	}

	return names
}
