package yamlread

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
)

// longList is the size from which a List is cut into items before it is parsed.
// They are then parsed on every core, and are never all in memory.
const longList = 256 << 10

// cutList returns a text for each item of a long List, and any other text as it is.
func (t *Text) cutList() []*Text {
	if len(t.data) < longList || t.broken != nil {
		return []*Text{t}
	}

	cut := t.cutYAML
	if t.isJSON {
		cut = t.cutJSON
	}

	items, emptied := cut()
	if len(items) == 0 || len(items) > MaxDocuments || len(emptied) > longList {
		return []*Text{t}
	}

	// Whatever the cut did not understand is still in there, and does not parse as a list.
	frame := (&Text{data: emptied, isJSON: t.isJSON}).Parse()
	if len(frame) != 1 {
		return []*Text{t}
	}

	uncut, list := frame[0].asList()
	if list == nil || len(uncut) > 0 {
		return []*Text{t}
	}

	list.whole = func() Tree { return t.Parse()[0] }
	for i, item := range items {
		item.membership = membership{list: list, follows: i > 0}
	}

	return items
}

// cutJSON also returns the text without its items.
func (t *Text) cutJSON() (items []*Text, emptied []byte) {
	decoder := json.NewDecoder(bytes.NewReader(t.data))
	if opener, _ := decoder.Token(); opener != json.Delim('{') {
		return nil, nil
	}

	var value json.RawMessage

	for key, _ := decoder.Token(); key != "items"; key, _ = decoder.Token() {
		if decoder.Decode(&value) != nil {
			return nil, nil
		}
	}

	if opener, _ := decoder.Token(); opener != json.Delim('[') {
		return nil, nil
	}

	start := decoder.InputOffset()
	place := cursor{data: t.data, line: t.line + 1, column: t.column + 1}

	for decoder.More() && len(items) <= MaxDocuments {
		if decoder.Decode(&value) != nil || value[0] != '{' {
			return nil, nil
		}

		items = append(items, place.take(int(decoder.InputOffset()), len(value)))
	}

	return items, slices.Concat(t.data[:start], t.data[decoder.InputOffset():])
}

// cutYAML finds the items by their indentation, and also returns the text without them.
func (t *Text) cutYAML() (items []*Text, emptied []byte) {
	var head []byte

	for line := range bytes.Lines(t.data) {
		if head = t.data[:len(head)+len(line)]; string(bytes.TrimRight(line, " \r\n")) == "items:" {
			break
		}
	}

	rest, line := t.data[len(head):], t.line+bytes.Count(head, []byte("\n"))
	if len(rest) == 0 || !cutsCleanly(t.data) {
		return nil, nil
	}

	indent := firstIndent(rest)
	for length := itemLength(rest, indent); length > 0 && len(items) <= MaxDocuments; length = itemLength(rest, indent) {
		items = append(items, &Text{data: rest[:length], line: line})
		rest, line = rest[length:], line+bytes.Count(rest[:length], []byte("\n"))
	}

	return items, slices.Concat(head, []byte("  []\n"), rest)
}

// cutsCleanly is false if something may reach from one item into another, or a line ends without a line feed.
func cutsCleanly(data []byte) bool {
	return !mayHaveAliases(data) && !bytes.Contains(data, []byte(ignoreMarker)) && countLineBreaks(data) == bytes.Count(data, []byte("\n"))
}

func indentOf(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " ")) }

func firstIndent(text []byte) int {
	for line := range bytes.Lines(text) {
		if !isBlankOrComment(line) {
			return indentOf(line)
		}
	}

	return 0
}

var opensMapItem = regexp.MustCompile(`^ *- +(\{|"?[\w.-]+"?:\s)`)

// itemLength measures the item that opens the text, with the comments above it. It is 0 unless that is a map.
func itemLength(text []byte, indent int) int {
	length, read := 0, 0

	for line := range bytes.Lines(text) {
		switch read += len(line); {
		case length == 0 && isBlankOrComment(line):
		case length == 0 && indentOf(line) == indent && opensMapItem.Match(line),
			length > 0 && indentOf(line) > indent,
			// A block of text may end in empty lines.
			length == read-len(line) && len(bytes.TrimSpace(line)) == 0:
			length = read
		case !isBlankOrComment(line):
			return length
		}
	}

	return length
}

// mayHaveAliases looks for a word that follows both "&" and "*": it may tie one item to another.
func mayHaveAliases(data []byte) bool {
	aliases := wordsAfter(data, '*')
	for anchor := range wordsAfter(data, '&') {
		if aliases[anchor] {
			return true
		}
	}

	return false
}

func wordsAfter(data []byte, sign byte) map[string]bool {
	words := map[string]bool{}

	for at := bytes.IndexByte(data, sign); at >= 0; at = bytes.IndexByte(data, sign) {
		data = data[at+1:]
		// A prefix tells enough, and bounds the map.
		if word := data[:min(len(data), 3)]; len(word) > 0 && word[0] > ' ' {
			if end := bytes.IndexAny(word, " \t\r\n,:]}"); end >= 0 {
				word = word[:end]
			}

			words[string(word)] = true
		}
	}

	return words
}
