package unread

import (
	"regexp"
	"slices"
	"strings"
)

// anchor matches one where a node starts.
var anchor = regexp.MustCompile(`(?:^|[-:,\[{])\s*&([\w.-]+)`)

// IsAliased reports whether the key on a line of YAML holds an anchor that an alias uses, or lies below one.
// It goes by indentation, so that it also serves for YAML inside a string.
func IsAliased(text string, line int) bool {
	lines := strings.Split(text, "\n")
	if line < 1 || line > len(lines) || !strings.Contains(text, "*") {
		return false
	}

	related := []string{lines[line-1]}

	for _, below := range lines[line:] {
		if isContent(below) && depth(below) <= depth(related[0]) {
			break
		}

		related = append(related, below)
	}

	least := depth(related[0])

	for _, above := range slices.Backward(lines[:line-1]) {
		if isContent(above) && indent(above) < least {
			related, least = append(related, above), indent(above)
		}
	}

	return slices.ContainsFunc(anchor.FindAllStringSubmatch(strings.Join(related, "\n"), -1), func(match []string) bool {
		return strings.Contains(text, "*"+match[1])
	})
}

func isContent(line string) bool {
	content := strings.TrimSpace(line)

	return content != "" && content[0] != '#'
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// depth counts the dash of a list's item as indentation, since a list need not be indented below its key.
func depth(line string) int { return len(line) - len(strings.TrimLeft(line, " -")) }
