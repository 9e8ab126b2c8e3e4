package yamlread

import (
	"bufio"
	"encoding/json"
	"io"
	"regexp"
	"strings"
)

const probeItem = `{"` + itemsMark + `": "here"}`

// separator is what both kubectl and the parser take for one.
var separator = regexp.MustCompile(`^---([ \t]+#.*)?\s*$`)

// outline is a document in a file, with the runs of items that it may hold. It only proposes them, and the parser decides.
type outline struct {
	span
	items []span
	// probe is an item in the document's own style.
	probe string
}

// add extends the last run by an item, unless that run has the size.
func (o *outline) add(item span, size int64) {
	if last := len(o.items) - 1; last >= 0 && o.items[last].Size() < size {
		o.items[last].end = item.end
	} else {
		o.items = append(o.items, item)
	}
}

// outlineJSON returns false for a file that does not start as JSON. One that goes on as anything else is a single document.
func outlineJSON(file *io.SectionReader, size int64) (outlines []outline, isJSON bool) {
	source := &io.LimitedReader{R: span{end: file.Size()}.in(file), N: MaxDocumentSize}
	scan := jsonScan{Decoder: json.NewDecoder(source), source: source, size: size}

	for start := int64(0); scan.More(); start = scan.InputOffset() {
		if opener, _ := scan.Token(); opener != json.Delim('{') {
			return []outline{{span: span{end: file.Size()}}}, start > 0
		}

		next := outline{probe: probeItem}
		if !scan.object(&next) {
			return []outline{{span: span{end: file.Size()}}}, true
		}

		next.span = span{start, scan.InputOffset()}
		outlines = append(outlines, next)
	}

	// What follows is white space, or an error for the parser to report.
	if len(outlines) > 0 {
		outlines[len(outlines)-1].end = file.Size()
	}

	return outlines, len(outlines) > 0
}

type jsonScan struct {
	*json.Decoder
	// source keeps the decoder from holding a value of any length.
	source *io.LimitedReader
	size   int64
	value  json.RawMessage
}

// object reads on to the end of an object, and returns false if it is not JSON.
func (s *jsonScan) object(into *outline) bool {
	for s.More() {
		key, err := s.Token()
		if err != nil || key == "items" && !s.items(into) || key != "items" && !s.skip() {
			return false
		}
	}

	_, err := s.Token()

	return err == nil
}

// items returns false for anything but an array of maps.
func (s *jsonScan) items(into *outline) bool {
	if opener, _ := s.Token(); opener != json.Delim('[') || into.items != nil {
		return false
	}

	for s.More() {
		if !s.skip() || s.value[0] != '{' {
			return false
		}

		into.add(span{s.InputOffset() - int64(len(s.value)), s.InputOffset()}, s.size)
	}

	_, err := s.Token()

	return err == nil
}

func (s *jsonScan) skip() bool {
	s.source.N = MaxDocumentSize

	return s.Decode(&s.value) == nil
}

// outlineYAML cuts at the separators between documents, and by the indentation of the items.
func outlineYAML(file *io.SectionReader, size int64) []outline {
	var (
		outlines []outline
		scan     = yamlScan{size: size}
	)

	lines := bufio.NewReader(span{end: file.Size()}.in(file))

	for at, isWhole := int64(0), true; ; {
		// A longer line comes in several slices, of which only the first says anything.
		line, err := lines.ReadSlice('\n')
		if len(line) == 0 {
			break
		}

		switch {
		case !isWhole:
		case !separator.Match(line):
			scan.take(line, at)
		case !startsWithDashes(lines):
			outlines, scan = append(outlines, scan.endAt(at)), yamlScan{size: size, outline: outline{span: span{start: at}}}
		}

		at, isWhole = at+int64(len(line)), err == nil
	}

	return append(outlines, scan.endAt(file.Size()))
}

// startsWithDashes finds a second separator, which kubectl reads differently if the first opens the text.
func startsWithDashes(lines *bufio.Reader) bool {
	next, _ := lines.Peek(3)

	return string(next) == "---"
}

// yamlScan follows one document.
type yamlScan struct {
	outline
	size int64
	// The items are open from the line of their key to the first that is no part of one.
	isOpen, isClosed bool
	indent           int
}

func (s *yamlScan) take(line []byte, at int64) {
	depth := indentOf(line)

	switch {
	case s.isClosed, isBlankOrComment(line), s.items != nil && depth > s.indent:
	case !s.isOpen:
		s.isOpen = depth == 0 && opensItems.Match(line)
	case opensMapItem.Match(line) && (s.items == nil || depth == s.indent):
		s.endRun(at)
		s.add(span{at, at}, s.size)
		s.indent = depth
	case line[depth] == '-':
		s.items, s.isClosed = nil, true
	default:
		s.endRun(at)
		s.isClosed = true
	}
}

func (s *yamlScan) endRun(at int64) {
	if s.items != nil && !s.isClosed {
		s.items[len(s.items)-1].end = at
	}
}

func (s *yamlScan) endAt(at int64) outline {
	s.endRun(at)
	s.end, s.probe = at, strings.Repeat(" ", s.indent)+"- "+probeItem+"\n"

	return s.outline
}
