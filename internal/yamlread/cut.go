package yamlread

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"
)

const (
	// longList is the size from which a List is cut into parts before it is parsed.
	// They are then parsed on every core, and are never all in memory.
	longList = 256 << 10
	// partSize is about how much of a YAML List makes one part.
	partSize = 32 << 10
)

// cut is a long YAML List in parts. Indentation only proposes where they start, and the parser decides: a part
// counts if it and all before it parse alone. The first that does not stands for the rest of the List.
type cut struct {
	whole *Text
	parts []*Text
	// maxValues limits the whole, should it have to be parsed.
	maxValues int
}

// part is a text's place in a cut.
type part struct {
	*cut
	index int

	once        sync.Once
	parsesAlone bool
}

// cutList returns the parts of a long List, and any other text as it is.
func (t *Text) cutList(maxValues int) []*Text {
	if len(t.data) < longList || t.broken != nil {
		return []*Text{t}
	}

	propose := t.cutYAML
	if t.isJSON {
		propose = t.cutJSON
	}

	parts, emptied, onlyMaps := propose()
	if len(parts) == 0 || len(parts) > MaxDocuments {
		return []*Text{t}
	}

	list := t.emptyList(emptied, maxValues)
	if list == nil || list.itemKind != "" && !onlyMaps {
		return []*Text{t}
	}

	list.whole = func() Tree { return t.Parse()[0] }
	shared := &cut{whole: t, parts: parts, maxValues: maxValues}

	for i, text := range parts {
		text.stream, text.membership = t.stream, membership{list: list, follows: i > 0}
		if !t.isJSON {
			text.part = &part{cut: shared, index: i}
		}
	}

	parts[0].refusal = t.refusal

	return parts
}

// itemsMark is the anchor of the empty sequence that takes the place of a YAML List's items.
const itemsMark = "fleetvet-items"

// emptyList parses a text without its items. It returns nil unless they were all the items of a List.
func (t *Text) emptyList(emptied []byte, maxValues int) *list {
	text := &Text{data: emptied, isJSON: t.isJSON, stream: t.stream}
	if text.HasMoreValuesThan(maxValues) {
		return nil
	}

	frame := text.Parse()
	if len(frame) != 1 {
		return nil
	}

	uncut, list := frame[0].asList()
	if list == nil || len(uncut) > 0 {
		return nil
	}

	if !t.isJSON && !slices.ContainsFunc(frame[0].root.Content, func(node *yaml.Node) bool { return node.Anchor == itemsMark }) {
		return nil
	}

	return list
}

// cutJSON gives a part for each item, and also returns the text without them.
func (t *Text) cutJSON() (parts []*Text, emptied []byte, onlyMaps bool) {
	decoder := json.NewDecoder(bytes.NewReader(t.data))
	if opener, _ := decoder.Token(); opener != json.Delim('{') {
		return nil, nil, false
	}

	var value json.RawMessage

	for key, _ := decoder.Token(); key != "items"; key, _ = decoder.Token() {
		if decoder.Decode(&value) != nil {
			return nil, nil, false
		}
	}

	if opener, _ := decoder.Token(); opener != json.Delim('[') {
		return nil, nil, false
	}

	start := decoder.InputOffset()
	place := cursor{data: t.data, line: t.line + 1, column: t.column + 1}

	for decoder.More() && len(parts) <= MaxDocuments {
		if decoder.Decode(&value) != nil || value[0] != '{' {
			return nil, nil, false
		}

		parts = append(parts, place.take(int(decoder.InputOffset()), len(value)))
	}

	return parts, slices.Concat(t.data[:start], t.data[decoder.InputOffset():]), true
}

var (
	opensItems   = regexp.MustCompile(`^ *["']?items["']? *:(\s+#.*)?\s*$`)
	opensMapItem = regexp.MustCompile(`^ *- +(&\S+ +)?(\{|["']?[\w.-]+["']?:\s)`)
)

// cutYAML proposes parts by the indentation of the items, and also returns the text without them.
func (t *Text) cutYAML() (parts []*Text, emptied []byte, onlyMaps bool) {
	head, rootIndent := 0, firstIndent(t.data)

	for line := range bytes.Lines(t.data) {
		if head += len(line); indentOf(line) == rootIndent && opensItems.Match(line) {
			break
		}
	}

	start, end, lines := head, head, t.line+countLineBreaks(t.data[:head])
	indent, onlyMaps := firstIndent(t.data[head:]), true

	closePart := func() {
		parts = append(parts, &Text{data: t.data[start:end], line: lines})
		start, lines = end, lines+countLineBreaks(t.data[start:end])
	}

	for line := range bytes.Lines(t.data[head:]) {
		if depth := indentOf(line); depth <= indent && !isBlankOrComment(line) {
			if depth < indent || line[depth] != '-' || !isBlankOrComment(line[depth+1:min(depth+2, len(line))]) {
				break
			}

			if onlyMaps = onlyMaps && opensMapItem.Match(line); end-start >= partSize {
				closePart()
			}
		}

		end += len(line)
	}

	if end > start {
		closePart()
	}

	return parts, slices.Concat(t.data[:head], fmt.Appendf(nil, "%*s &%s []\n", rootIndent, "", itemsMark), t.data[end:]), onlyMaps
}

func indentOf(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " ")) }

func firstIndent(text []byte) int {
	for line := range bytes.Lines(text) {
		if !isBlankOrComment(line) && !bytes.HasPrefix(line, []byte("---")) {
			return indentOf(line)
		}
	}

	return 0
}

// parsePart returns the items that a part stands for.
func (t *Text) parsePart() []Tree {
	var (
		root     *yaml.Node
		err      *SyntaxError
		isParsed bool
	)

	// Workers take the parts in order, so as a rule each is parsed once.
	t.part.once.Do(func() {
		root, err = t.parseOwn()
		t.part.parsesAlone, isParsed = err == nil, true
	})

	if slices.ContainsFunc(t.part.parts[:t.part.index], (*Text).needsOtherParts) {
		return nil
	}

	if !isParsed {
		root, err = t.parseOwn()
	}

	switch {
	case err == nil && root == nil:
		return nil
	case err == nil:
		return t.members(t, root.Content)
	case t.broken != nil:
		return []Tree{{text: t, err: err, membership: t.membership}}
	default:
		return t.parseRest(err)
	}
}

func (t *Text) needsOtherParts() bool {
	t.part.once.Do(func() {
		_, err := t.parseOwn()
		t.part.parsesAlone = err == nil
	})

	return !t.part.parsesAlone
}

// parseRest parses the List whole, and returns its items from this part on. An alias or a quoted string may reach across parts.
func (t *Text) parseRest(alone *SyntaxError) []Tree {
	whole := t.part.whole
	if whole.HasMoreValuesThan(t.part.maxValues) {
		alone.Reason = fmt.Sprintf("this item cannot be read apart from the others (%s), and as a whole %s", alone.Reason, tooManyValues(t.part.maxValues))

		return []Tree{{text: t, err: alone, membership: t.membership}}
	}

	trees := whole.Parse()

	items, list := trees[0].asList()
	if list == nil {
		return trees
	}

	items = slices.DeleteFunc(slices.Clone(items), func(item *yaml.Node) bool { return whole.line+item.Line <= t.line })

	return append(t.members(whole, items), trees[1:]...)
}

// members returns this part's items, whose nodes were parsed from a text.
func (t *Text) members(text *Text, items []*yaml.Node) []Tree {
	trees := make([]Tree, len(items))
	for i, item := range items {
		trees[i] = Tree{text: text, root: target(item), membership: membership{list: t.list, follows: t.follows || i > 0}}
	}

	return trees
}
