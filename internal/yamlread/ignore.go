package yamlread

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const ignoreMarker = "fleetvet:ignore"

var ignoreComment = regexp.MustCompile(`(?:^|\s)(#\s*` + ignoreMarker + `\s+([\w/-]+(?:\.[\w/-]+)*).*)$`)

// Ignores returns the rules that comments suppress on a line. "# fleetvet:ignore RULE reason"
// counts on its own line or, if it stands alone, on the next line with content.
func (d *Document) Ignores(line int) []string {
	if d.text == nil {
		return nil
	}

	text := d.text
	if text.part != nil {
		// A comment may stand in one part of a List, and its line in the next.
		text.part.whole.ignoresOnce.Do(func() { text.part.whole.findIgnores(text.part.parts) })

		return text.part.whole.ignores[line]
	}

	text.ignoresOnce.Do(func() { text.findIgnores([]*Text{text}) })

	return text.ignores[line]
}

// findIgnores indexes the ignore comments. The parts are those of a List that was cut, or else the text itself.
func (t *Text) findIgnores(parts []*Text) {
	above := t.commentsAbove()
	if t.isJSON || !bytes.Contains(t.data, []byte(ignoreMarker)) && !bytes.Contains(above, []byte(ignoreMarker)) {
		return
	}

	t.ignores = map[int][]string{}
	quoted := quotedMarkers(parts)
	lines, first := splitLines(slices.Concat(above, t.data)), t.line-countLineBreaks(above)+1

	var waiting []string

	for i, line := range lines {
		if match := ignoreComment.FindSubmatchIndex(line); match != nil && !quoted(first+i, line[match[2]:]) {
			waiting = append(waiting, string(line[match[4]:match[5]]))
		}

		if waiting != nil && (i == len(lines)-1 || !isBlankOrComment(bytes.TrimPrefix(line, []byte("---")))) {
			t.ignores[first+i], waiting = waiting, nil
		}
	}
}

// commentsAbove returns the comments and separators between the previous content and the text.
// An indented one ends them, since it may be the last line of a block scalar.
func (t *Text) commentsAbove() []byte {
	start := len(t.above)

	for start > 0 {
		previous := bytes.LastIndexByte(t.above[:start-1], '\n') + 1

		line := t.above[previous:start]
		if line[0] != '#' && !bytes.HasPrefix(line, []byte("---")) && len(bytes.TrimSpace(line)) > 0 {
			break
		}

		start = previous
	}

	return t.above[start:]
}

// quotedMarkers returns a test for text that looks like an ignore comment but
// is part of a string, as in a file inside a ConfigMap.
func quotedMarkers(texts []*Text) func(line int, comment []byte) bool {
	var (
		holders []yaml.Node
		visit   func(node *yaml.Node, linesBefore int)
	)

	visit = func(node *yaml.Node, linesBefore int) {
		if node.Kind == yaml.ScalarNode && strings.Contains(node.Value, ignoreMarker) {
			holders = append(holders, yaml.Node{Line: linesBefore + node.Line, Value: node.Value})
		}

		for _, child := range node.Content {
			visit(child, linesBefore)
		}
	}

	for _, text := range texts {
		if !bytes.Contains(text.data, []byte(ignoreMarker)) {
			continue
		}

		if root, _ := text.parseOwn(); root != nil {
			visit(root, text.line)
		}
	}

	return func(line int, comment []byte) bool {
		text := string(bytes.TrimRight(comment, `"' ,]}`))
		for _, node := range holders {
			if line >= node.Line && line <= node.Line+strings.Count(node.Value, "\n")+1 && strings.Contains(node.Value, text) {
				return true
			}
		}

		return false
	}
}

func isBlankOrComment(line []byte) bool {
	line = bytes.TrimSpace(line)

	return len(line) == 0 || line[0] == '#'
}
