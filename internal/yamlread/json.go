package yamlread

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// jsonNumberTag marks a number that came from JSON, where one too large for a
// float is an error and not, as in YAML, a string.
const jsonNumberTag = "!json-number"

// splitJSON cuts concatenated JSON values apart, or returns nil for YAML. Like kubectl,
// it takes the rest for YAML if the first or the second value is not JSON.
func splitJSON(file string, data []byte) []*Text {
	first := bytes.TrimLeft(data, " \t\r\n")
	if len(first) == 0 || (first[0] != '{' && first[0] != '[') {
		return nil
	}

	var texts []*Text

	decoder := json.NewDecoder(bytes.NewReader(data))
	place := cursor{data: data, line: 1, column: 1}

	for {
		var value json.RawMessage

		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) || len(texts) > MaxDocuments {
			return texts
		}

		if err == nil {
			texts = append(texts, place.take(int(decoder.InputOffset()), len(value)))

			continue
		}

		if len(texts) < 2 {
			start := 0
			if len(texts) == 1 {
				start = len(data) - len(bytes.TrimPrefix(bytes.TrimLeft(data[place.at:], " \t\r"), []byte("\n")))
			}

			// If it is not YAML either, the file's name decides which parser's error is shown.
			if rest := splitYAML(data, start); !strings.HasSuffix(file, ".json") || !slices.ContainsFunc(rest, (*Text).isBroken) {
				return append(texts, rest...)
			}
		}

		return append(texts, &Text{data: data, broken: jsonError(data, place.at, err)})
	}
}

func (t *Text) isBroken() bool {
	if t.HasMoreValuesThan(MaxAliased) {
		return true
	}

	_, err := t.parseYAML()

	return err != nil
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
	if bytes.IndexByte(literal, '\\') < 0 && utf8.Valid(literal) || json.Unmarshal(literal, &text) != nil {
		return string(literal[1 : len(literal)-1])
	}

	return text
}
