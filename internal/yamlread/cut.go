package yamlread

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"
)

const (
	// longList is the size from which a List is cut into parts before it is parsed.
	// They are then parsed on every core, and are never all in memory.
	longList = 256 << 10
	// partSize is about how much of a YAML List makes one part. In JSON each item is a part.
	partSize = 32 << 10
)

// part is a text's place in a YAML List that was cut in memory. An alias or a quoted string may reach across
// parts, so a part is used only if it and all before it parse alone. The first that fails parses the whole List.
type part struct {
	whole *Text
	// maxValues limits the whole, should it have to be parsed.
	maxValues int
	parts     []*Text
	index     int

	once        sync.Once
	parsesAlone bool
}

// cutList returns the parts of a long List, and any other text as it is.
func (t *Text) cutList(maxValues int) []*Text {
	if len(t.data) < longList || t.broken != nil || t.list != nil {
		return []*Text{t}
	}

	scan, size := outlineYAML, int64(partSize)
	if t.isJSON {
		scan, size = outlineJSON, 0
	}

	file := io.NewSectionReader(bytes.NewReader(t.data), 0, int64(len(t.data)))

	// A separator that opens the text gives an empty outline first.
	var found outline
	if outlines := scan(file, size); outlines != nil {
		found = outlines[len(outlines)-1]
		found.start = 0
	}

	list := found.asList(file)
	if list == nil {
		return []*Text{t}
	}

	list.whole = func() Tree { return t.Parse()[0] }
	parts := make([]*Text, len(found.runs))
	place := cursor{data: t.data, line: t.line + 1, column: t.column + 1}

	for i, run := range found.runs {
		if t.isJSON {
			parts[i] = place.take(int(run.end), int(run.Size()))
		} else {
			place.line, place.at = place.line+countLineBreaks(t.data[place.at:run.start]), int(run.start)
			parts[i] = &Text{data: t.data[run.start:run.end], line: place.line - 1}
			parts[i].part = &part{whole: t, maxValues: maxValues, parts: parts, index: i}
		}

		parts[i].stream, parts[i].membership = t.stream, membership{list: list, follows: i > 0}
	}

	parts[0].refusal = t.refusal

	return parts
}

// parsePart returns the items that a part stands for.
func (t *Text) parsePart() []Tree {
	// Workers take the parts in order, so as a rule each is parsed once.
	parse := sync.OnceValues(t.parseOwn)
	t.part.try(parse)

	if slices.ContainsFunc(t.part.parts[:t.part.index], func(earlier *Text) bool { return !earlier.part.try(earlier.parseOwn) }) {
		return nil
	}

	root, err := parse()
	if err != nil && t.broken == nil {
		return t.parseRest(err)
	}

	return t.trees(root, err)
}

// try reports whether the part parses alone. Only the first call parses.
func (p *part) try(parse func() (*yaml.Node, *SyntaxError)) bool {
	p.once.Do(func() {
		_, err := parse()
		p.parsesAlone = err == nil
	})

	return p.parsesAlone
}

// parseRest parses the List whole, and returns its items from this part on.
func (t *Text) parseRest(alone *SyntaxError) []Tree {
	whole := t.part.whole
	if whole.HasMoreValuesThan(t.part.maxValues) {
		alone.Reason = fmt.Sprintf("this item cannot be read apart from the others (%s), and as a whole %s", alone.Reason, tooManyValues(t.part.maxValues))

		return t.trees(nil, alone)
	}

	trees := whole.Parse()

	items, list := trees[0].asList()
	if list == nil {
		return trees
	}

	items = slices.DeleteFunc(slices.Clone(items), func(item *yaml.Node) bool { return whole.line+item.Line <= t.line })

	return append(t.itemTrees(whole, items), trees[1:]...)
}
