package yamlread

import (
	"bytes"
	"sync"
	"unicode/utf8"
)

// Text is the part of a file that holds one document. Texts parse
// independently, so a long stream can be spread over workers.
type Text struct {
	data   []byte
	line   int // lines of the file before data
	column int // characters before data on its first line
	isJSON bool
	above  []byte // all of the file before data
	stream *stream
	part   *part // nil unless the text was cut from a YAML List
	broken *SyntaxError
	// refusal is a line of the file that YAML allows and kubectl does not.
	refusal *SyntaxError
	membership

	indexOnce sync.Once
	lines     [][]byte
	marks     map[int][]int // by line, the byte offset of every markEvery-th character

	ignoresOnce sync.Once
	ignores     map[int][]string // rules, by line
}

// Size is the length of the text in bytes.
func (t *Text) Size() int { return len(t.data) }

// markEvery is the distance in characters between the marks of a long line.
const markEvery = 1024

// lineFrom returns a line of the text, counted from 1, from a column up to its line end.
func (t *Text) lineFrom(line, column int) []byte {
	t.indexOnce.Do(t.index)

	if line < 1 || line > len(t.lines) {
		return nil
	}

	rest, skip := t.lines[line-1], column-1
	if marks := t.marks[line]; marks != nil {
		mark := min(skip/markEvery, len(marks)-1)
		rest, skip = rest[marks[mark]:], skip-mark*markEvery
	}

	return rest[offsetOf(rest, skip):]
}

// index also marks long lines, or each finding in minified JSON would cost a walk along the whole file.
func (t *Text) index() {
	t.lines, t.marks = splitLines(t.data), map[int][]int{}

	for i, line := range t.lines {
		for at := 0; len(line) > markEvery && at < len(line); at += offsetOf(line[at:], markEvery) {
			t.marks[i+1] = append(t.marks[i+1], at)
		}
	}
}

// countLineBreaks counts as the YAML parser does.
func countLineBreaks(data []byte) int {
	count := -bytes.Count(data, []byte("\r\n"))
	for _, char := range lineBreaks {
		count += bytes.Count(data, []byte(string(char)))
	}

	return count
}

const lineBreaks = "\r\n\u0085\u2028\u2029"

// splitLines breaks lines wherever the YAML parser counts one.
func splitLines(data []byte) [][]byte {
	var lines [][]byte

	for {
		end := bytes.IndexAny(data, lineBreaks)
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
