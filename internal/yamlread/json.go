package yamlread

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// jsonNumberTag marks a number that came from JSON, where one too large for a
// float is an error and not, as in YAML, a string.
const jsonNumberTag = "!json-number"

// splitJSON cuts concatenated JSON values apart. As with kubectl, text that
// only looks like JSON is left to the YAML parser, unless its name says otherwise.
func splitJSON(file string, data []byte) ([]*Text, bool) {
	if first := bytes.TrimLeft(data, " \t\r\n"); len(first) == 0 || (first[0] != '{' && first[0] != '[') {
		return nil, false
	}

	var texts []*Text

	decoder := json.NewDecoder(bytes.NewReader(data))
	place := cursor{data: data, line: 1, column: 1}

	for {
		var value json.RawMessage

		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) || len(texts) > MaxDocuments {
			return texts, true
		}

		if err != nil {
			if len(texts) < 2 && (!strings.HasSuffix(file, ".json") || parsesAsYAML(data)) {
				return nil, false
			}

			return append(texts, &Text{data: data, broken: jsonError(data, place.at, err)}), true
		}

		texts = append(texts, place.take(int(decoder.InputOffset()), len(value)))
	}
}

func parsesAsYAML(data []byte) bool {
	for _, text := range splitYAML(data) {
		if text.HasMoreValuesThan(MaxAliased) {
			return false
		}

		if _, err := parseYAML(text.data); err != nil {
			return false
		}
	}

	return true
}

// jsonError locates the fault in the value that starts at offset from.
func jsonError(data []byte, from int, cause error) *SyntaxError {
	at := len(bytes.TrimRight(data, " \t\r\n"))

	// The offsets of a Decoder's errors leave out white space, so read the value again.
	var value json.RawMessage
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data[from:], &value)); ok {
		at, cause = min(at, from+max(int(syntax.Offset)-1, 0)), syntax
	}

	return errorAfter(data[:at], "not valid JSON: "+cause.Error())
}

// cursor tracks the line and column of an offset that only moves forward.
type cursor struct {
	data             []byte
	at, line, column int
}

func (c *cursor) moveTo(offset int) {
	for ; c.at < offset; c.at++ {
		switch char := c.data[c.at]; {
		case char == '\n':
			c.line, c.column = c.line+1, 1
		case utf8.RuneStart(char):
			c.column++
		}
	}
}

// take returns the text of the value that ends at an offset, and moves past it.
func (c *cursor) take(end, length int) *Text {
	c.moveTo(end - length)
	text := &Text{data: c.data[c.at:end], line: c.line - 1, column: c.column - 1, isJSON: true}
	c.moveTo(end)

	return text
}

// next moves to the next token and returns its first byte.
func (c *cursor) next() byte {
	at := c.at
	for strings.IndexByte(" \t\r\n,:", c.data[at]) >= 0 {
		at++
	}

	c.moveTo(at)

	return c.data[at]
}

// node reads one value of JSON that is known to be valid. encoding/json gives
// no positions, and the YAML parser refuses some JSON (tabs, surrogate pairs).
func (c *cursor) node() *yaml.Node {
	first := c.next()
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: c.line, Column: c.column}

	switch first {
	case '{', '[':
		node.Kind = yaml.MappingNode
		if first == '[' {
			node.Kind = yaml.SequenceNode
		}

		c.moveTo(c.at + 1)

		for char := c.next(); char != '}' && char != ']'; char = c.next() {
			node.Content = append(node.Content, c.node())
		}

		c.moveTo(c.at + 1)
	case '"':
		node.Style, node.Value = yaml.DoubleQuotedStyle, c.quoted()
	default:
		length := bytes.IndexAny(c.data[c.at:], " \t\r\n,]}")
		if length < 0 {
			length = len(c.data) - c.at
		}

		node.Value = string(c.data[c.at : c.at+length])
		if first == '-' || (first >= '0' && first <= '9') {
			node.Tag = jsonNumberTag
		}

		c.moveTo(c.at + length)
	}

	return node
}

func closingQuote(data []byte, opening int) int {
	at := opening + 1
	for ; data[at] != '"'; at++ {
		if data[at] == '\\' {
			at++
		}
	}

	return at
}

func (c *cursor) quoted() string {
	literal := c.data[c.at : closingQuote(c.data, c.at)+1]
	c.moveTo(c.at + len(literal))

	var text string
	if bytes.IndexByte(literal, '\\') < 0 || json.Unmarshal(literal, &text) != nil {
		return string(literal[1 : len(literal)-1])
	}

	return text
}
