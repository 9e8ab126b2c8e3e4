package yamlread

import (
	"bytes"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

const ignoreMarker = "fleetvet:ignore"

var ignoreComment = regexp.MustCompile(`(?:^|\s)(#\s*` + ignoreMarker + `\s+([\w/-]+).*)$`)

// Ignores returns the rules that comments suppress on a line. "# fleetvet:ignore RULE reason"
// counts on its own line or, if it stands alone, on the next line with content.
func (d *Document) Ignores(line int) []string {
	if d.text == nil {
		return nil
	}

	d.text.ignoresOnce.Do(d.text.findIgnores)

	return d.text.ignores[line]
}

func (t *Text) findIgnores() {
	if t.isJSON || !bytes.Contains(t.data, []byte(ignoreMarker)) {
		return
	}

	t.ignores = map[int][]string{}
	quoted := t.quotedMarkers()
	lines := splitLines(t.data)

	for i, line := range lines {
		match := ignoreComment.FindSubmatchIndex(line)
		if match == nil || quoted(i+1, line[match[2]:]) {
			continue
		}

		covered := i
		for covered < len(lines)-1 && (isBlankOrComment(lines[covered]) || opensDocument(lines[covered])) {
			covered++
		}

		t.ignores[t.line+covered+1] = append(t.ignores[t.line+covered+1], string(line[match[4]:match[5]]))
	}
}

// quotedMarkers returns a test for text that looks like an ignore comment but
// is part of a string, as in a file inside a ConfigMap.
func (t *Text) quotedMarkers() func(line int, comment []byte) bool {
	var (
		holders []*yaml.Node
		visit   func(node *yaml.Node)
	)

	visit = func(node *yaml.Node) {
		if node.Kind == yaml.ScalarNode && strings.Contains(node.Value, ignoreMarker) {
			holders = append(holders, node)
		}

		for _, child := range node.Content {
			visit(child)
		}
	}

	roots, _ := parseYAML(t.data)
	for _, root := range roots {
		visit(root)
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
