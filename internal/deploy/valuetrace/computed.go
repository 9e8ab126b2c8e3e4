package valuetrace

import (
	"regexp"
	"slices"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
)

var (
	action = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	// computing matches an action that tests or calculates, where text would behave otherwise than a number.
	computing = regexp.MustCompile(`[\s({|-](if|ternary|not|and|or|eq|ne|lt|le|gt|ge|kindIs|kindOf|typeIs|typeOf|` +
		`(add|add1|sub|mul|div|max|min)f?|mod|floor|ceil|round|until|untilStep)\s|%[-+ #0-9.]*[dfeg]`)
	keyName = regexp.MustCompile(`[."]([\w-]+)`)
)

// Computed holds the keys that templates name in an action that tests or
// calculates. A render shows only the branches that it takes; this covers the others.
type Computed map[string]bool

// Read adds the keys of a text that may hold templates.
func (c Computed) Read(text []byte) {
	for _, code := range action.FindAll(text, -1) {
		if computing.Match(code) {
			for _, match := range keyName.FindAllSubmatch(code, -1) {
				c[string(match[1])] = true
			}
		}
	}
}

// Has reports whether the last key of a path is among them.
func (c Computed) Has(path fieldpath.Path) bool {
	for i := range slices.Backward(path) {
		if key, isKey := path.KeyAt(i); isKey {
			return c[key]
		}
	}

	return false
}
