package manifest

import (
	"bytes"
	"sync"
	"unicode/utf8"
)

// Text is the part of a file that holds one document. Texts parse
// independently, so a long stream can be spread over workers.
type Text struct {
	file   string
	data   []byte
	line   int // lines of the file before data
	column int // characters before data on its first line
	isJSON bool
	broken *SyntaxError

	indexOnce sync.Once
	lines     [][]byte

	ignoresOnce sync.Once
	ignores     map[ignore]bool
}

// Split cuts a file into the texts of its documents: concatenated JSON
// values, or YAML between "---" lines.
func Split(file string, data []byte) []*Text {
	data, err := ToUTF8(data)
	if err != nil {
		return []*Text{{file: file, broken: err}}
	}

	if texts, ok := splitJSON(file, data); ok {
		return texts
	}

	return splitYAML(file, data)
}

func splitYAML(file string, data []byte) []*Text {
	var (
		texts                      []*Text
		start, startLine, at, line int
		inDirectives               bool
	)

	for text := range bytes.Lines(data) {
		// A byte-order mark in the middle comes from joining files with cat.
		content, marked := bytes.CutPrefix(text, byteOrderMark)
		if marked && string(bytes.TrimSpace(data[start:at])) == "---" {
			start, startLine = at+len(byteOrderMark), line
		}

		if opensDocument(content) {
			if at > start && !inDirectives {
				texts = append(texts, &Text{file: file, data: data[start:at], line: startLine})
				start, startLine = at, line
			}

			inDirectives = false
		} else if bytes.HasPrefix(text, []byte("%YAML ")) || bytes.HasPrefix(text, []byte("%TAG ")) {
			inDirectives = true
		}

		at += len(text)
		line++
	}

	return append(texts, &Text{file: file, data: data[start:], line: startLine})
}

func opensDocument(line []byte) bool {
	rest, found := bytes.CutPrefix(line, []byte("---"))

	return found && (len(rest) == 0 || bytes.ContainsAny(rest[:1], " \t\r\n"))
}

// Size is the length of the text in bytes.
func (t *Text) Size() int { return len(t.data) }

// lineText returns a line of the text, counted from 1, without its line end.
func (t *Text) lineText(line int) []byte {
	t.indexOnce.Do(func() { t.lines = splitLines(t.data) })

	if line < 1 || line > len(t.lines) {
		return nil
	}

	return t.lines[line-1]
}

// splitLines breaks lines wherever the YAML parser counts one.
func splitLines(data []byte) [][]byte {
	var lines [][]byte

	for {
		end := bytes.IndexAny(data, "\r\n\u0085\u2028\u2029")
		if end < 0 {
			return append(lines, data)
		}

		_, size := utf8.DecodeRune(data[end:])
		if bytes.HasPrefix(data[end:], []byte("\r\n")) {
			size = 2
		}

		lines, data = append(lines, data[:end]), data[end+size:]
	}
}
