package valuetrace

import (
	"regexp"
)

var (
	action = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	// computing matches an action that tests or calculates, where text would behave otherwise than a number.
	computing = regexp.MustCompile(`[\s({|-](if|ternary|not|and|or|eq|ne|lt|le|gt|ge|kindIs|kindOf|typeIs|typeOf|` +
		`(add|add1|sub|mul|div|max|min)f?|mod|floor|ceil|round|until|untilStep)\s|%[-+ #0-9.]*[dfeg]`)
	keyName = regexp.MustCompile(`[."]([\w-]+)`)
)

// computedKeys returns the keys that templates name in an action that tests or
// calculates. A render shows only the branches that it takes; this covers the others.
func computedKeys(texts [][]byte) map[string]bool {
	keys := map[string]bool{}

	for _, text := range texts {
		for _, code := range action.FindAll(text, -1) {
			if computing.Match(code) {
				for _, match := range keyName.FindAllSubmatch(code, -1) {
					keys[string(match[1])] = true
				}
			}
		}
	}

	return keys
}
