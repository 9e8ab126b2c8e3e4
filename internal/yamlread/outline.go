package yamlread

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strings"
)

// maxFrame is the most that a List may hold beside its items, and still be cut.
const maxFrame = 128 << 10

var (
	// separator matches a line that both kubectl and the parser take for the end of a document.
	separator    = regexp.MustCompile(`^---([ \t]+#.*)?\s*$`)
	opensItems   = regexp.MustCompile(`^ *["']?items["']? *:(\s+#.*)?\s*$`)
	opensItem    = regexp.MustCompile(`^-(\s|$)`)
	opensMapItem = regexp.MustCompile(`^ *- +(&\S+ +)?(\{|["']?[\w.-]+["']?:\s)`)
)

// span is a range of bytes in a file.
type span struct{ start, end int64 }

// Size is the length in bytes.
func (s span) Size() int64 { return s.end - s.start }

func (s span) in(file io.ReaderAt) io.Reader { return io.NewSectionReader(file, s.start, s.Size()) }

func (s span) read(file io.ReaderAt) ([]byte, error) {
	data := make([]byte, s.Size())
	_, err := io.ReadFull(s.in(file), data)

	return data, err
}

// outline is a document, with the runs of items that a scan found in it without parsing.
// The scan can be misled, as by a quoted string, so asList has the parser confirm it.
type outline struct {
	span
	runs   []span
	isJSON bool
	// indent is that of the items' dashes, and hasNonMap says that an item may be no map.
	indent    int
	hasNonMap bool
}

// add joins an item to the last run, unless either has reached the size.
func (o *outline) add(item span, size int64) {
	if last := len(o.runs) - 1; last >= 0 && max(o.runs[last].Size(), item.Size()) < size {
		o.runs[last].end = item.end
	} else {
		o.runs = append(o.runs, item)
	}
}

// asList parses the document with one empty item in place of the runs.
// It returns nil unless there are several, and they are all the items of a List.
func (o *outline) asList(file io.ReaderAt) *list {
	if len(o.runs) < 2 {
		return nil
	}

	before, after := span{o.start, o.runs[0].start}, span{o.runs[len(o.runs)-1].end, o.end}
	if before.Size()+after.Size() > maxFrame {
		return nil
	}

	head, headErr := before.read(file)
	tail, tailErr := after.read(file)

	item := "{}"
	if !o.isJSON {
		item = strings.Repeat(" ", o.indent) + "- {}\n"
	}

	docs := Read("", slices.Concat(head, []byte(item), tail))
	if headErr != nil || tailErr != nil || len(docs) != 1 || docs[0].list == nil {
		return nil
	}

	found := docs[0].list
	if !o.isJSON && docs[0].Start().Line != countLineBreaks(head)+1 || o.hasNonMap && found.itemKind != "" {
		return nil
	}

	return &list{apiVersion: found.apiVersion, itemKind: found.itemKind}
}

// outlineJSON returns nil for a file that does not start as JSON. One that goes on as anything else is a single document.
func outlineJSON(file *io.SectionReader, size int64) (outlines []outline) {
	whole := span{end: file.Size()}
	source := &io.LimitedReader{R: whole.in(file), N: MaxDocumentSize}
	scan := jsonScan{Decoder: json.NewDecoder(source), source: source, size: size}

	for start := int64(0); scan.More(); start = scan.InputOffset() {
		opener, _ := scan.Token()
		if opener != json.Delim('{') && start == 0 {
			return nil
		}

		next := outline{isJSON: true}
		if opener != json.Delim('{') || !scan.object(&next) {
			return []outline{{span: whole}}
		}

		next.span = span{start, scan.InputOffset()}
		outlines = append(outlines, next)
	}

	// What follows is white space, or an error for the parser to report.
	if len(outlines) > 0 {
		outlines[len(outlines)-1].end = file.Size()
	}

	return outlines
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
	if opener, _ := s.Token(); opener != json.Delim('[') || into.runs != nil {
		return false
	}

	for s.More() {
		if !s.skip() || s.value[0] != '{' || len(into.runs) == MaxDocuments {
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

// outlineYAML finds the documents by their separators, and the items by their indentation.
func outlineYAML(file *io.SectionReader, size int64) (outlines []outline) {
	scan := yamlScan{size: size}
	lines := bufio.NewReader(span{end: file.Size()}.in(file))

	for at, startsLine := int64(0), true; ; {
		// A line longer than the buffer comes in several slices, and only the first is looked at.
		line, err := lines.ReadSlice('\n')
		if len(line) == 0 {
			return append(outlines, scan.endAt(file.Size()))
		}

		switch {
		case !startsLine:
		case line[0] != '-' || !separator.Match(line):
			scan.take(line, at)
		case !startsWithDashes(lines):
			outlines, scan = append(outlines, scan.endAt(at)), yamlScan{size: size, outline: outline{span: span{start: at}}}
		}

		at, startsLine = at+int64(len(line)), err == nil
	}
}

// startsWithDashes finds a second separator, which kubectl reads differently if the first opens the text.
func startsWithDashes(lines *bufio.Reader) bool {
	next, _ := lines.Peek(3)

	return string(next) == "---"
}

// yamlScan follows one document line by line.
type yamlScan struct {
	outline
	size       int64
	state      scanState
	rootIndent int
	itemStart  int64
}

type scanState int

const (
	beforeRoot scanState = iota
	beforeItems
	afterItemsKey
	inItem
	afterItems
)

func (s *yamlScan) take(line []byte, at int64) {
	depth := indentOf(line)
	if s.state == afterItems || s.state == inItem && depth > s.indent || isBlankOrComment(line) {
		return
	}

	if s.state == beforeRoot {
		s.state, s.rootIndent = beforeItems, depth
	}

	switch {
	case s.state == beforeItems:
		if depth == s.rootIndent && opensItems.Match(line) {
			s.state = afterItemsKey
		}
	case depth >= s.indent && opensItem.Match(line[depth:]):
		s.endItem(at)
		s.state, s.itemStart, s.indent = inItem, at, depth
		s.hasNonMap = s.hasNonMap || !opensMapItem.Match(line)
	default:
		s.endItem(at)
	}
}

func (s *yamlScan) endItem(at int64) {
	if s.state == inItem {
		s.add(span{s.itemStart, at}, s.size)
	}

	s.state = afterItems
}

func (s *yamlScan) endAt(at int64) outline {
	s.endItem(at)
	s.end = at

	return s.outline
}

func indentOf(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " ")) }
