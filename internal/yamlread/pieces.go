package yamlread

import (
	"bytes"
	"io"
	"slices"
	"unicode/utf8"
)

// maxFrame is the most that a List may hold beside its items, and still be read in pieces.
const maxFrame = 4 << 10

// Piece is a run of documents, or of the items of a List, that stays in its file until it is read.
type Piece struct {
	span
	file io.ReaderAt
	// head and tail are the rest of the List, for a run of items.
	head, tail []byte
	// line and column count what precedes it in the file.
	line, column int
}

// span is a range of bytes in a file.
type span struct{ start, end int64 }

// Pieces cuts a file into pieces of about a size, without holding it in memory. What cannot be cut stays in one piece.
// Unlike the parts of a text, items are always parsed apart, so an alias or a quoted string that reaches across is an error.
func Pieces(file *io.SectionReader, size int64) ([]Piece, error) {
	outlines, isJSON := outlineJSON(file, size)
	if !isJSON {
		outlines = outlineYAML(file, size)
	}

	var pieces []Piece

	for _, document := range outlines {
		last := len(pieces) - 1

		switch runs := document.runs(file, isJSON); {
		case runs != nil:
			pieces = append(pieces, runs...)
		case last >= 0 && pieces[last].head == nil && pieces[last].Size() < size:
			pieces[last].end = document.end
		default:
			pieces = append(pieces, Piece{span: document.span, file: file})
		}
	}

	var before Piece

	for i := range pieces {
		if _, err := io.Copy((*counter)(&before), span{before.start, pieces[i].start}.in(file)); err != nil {
			return nil, err
		}

		before.start, pieces[i].line, pieces[i].column = pieces[i].start, before.line, before.column
	}

	return pieces, nil
}

// Size is the length in bytes.
func (s span) Size() int64 { return s.end - s.start }

func (s span) in(file io.ReaderAt) io.Reader { return io.NewSectionReader(file, s.start, s.Size()) }

func (s span) read(file io.ReaderAt) ([]byte, error) {
	data := make([]byte, s.Size())
	_, err := io.ReadFull(s.in(file), data)

	return data, err
}

// counter moves a piece's line and column past what is written to it.
type counter Piece

func (c *counter) Write(data []byte) (int, error) {
	if lines := bytes.Count(data, []byte("\n")); lines > 0 {
		c.line, c.column = c.line+lines, 0
	}

	for _, char := range data[bytes.LastIndexByte(data, '\n')+1:] {
		if utf8.RuneStart(char) {
			c.column++
		}
	}

	return len(data), nil
}

// Split reads the piece, and returns its texts with the positions that they have in the file.
func (p Piece) Split(name string) ([]*Text, error) {
	data, err := p.read(p.file)
	if err != nil {
		return nil, err
	}

	var head counter

	if p.head != nil {
		data = slices.Concat(p.head, data, p.tail)
		_, _ = head.Write(p.head)
	}

	texts := Split(name, data)
	for _, text := range texts {
		if text.line == 0 {
			text.column += p.column - head.column
		}

		text.line += p.line - head.line
	}

	return texts, nil
}

// runs returns a piece for each run of items, or nil unless the parser finds that they are those of a List.
func (o outline) runs(file io.ReaderAt, isJSON bool) []Piece {
	if len(o.items) < 2 {
		return nil
	}

	before, after := span{o.start, o.items[0].start}, span{o.items[len(o.items)-1].end, o.end}
	if before.Size()+after.Size() > maxFrame {
		return nil
	}

	head, headErr := before.read(file)
	tail, tailErr := after.read(file)

	docs := Read("", slices.Concat(head, []byte(o.probe), tail))
	if headErr != nil || tailErr != nil || len(docs) != 1 || docs[0].list == nil || docs[0].field(itemsMark) == "" {
		return nil
	}

	if isJSON {
		// A text can be moved sideways only on its first line.
		head = bytes.ReplaceAll(head, []byte("\n"), []byte(" "))
	}

	pieces := make([]Piece, len(o.items))
	for i, run := range o.items {
		pieces[i] = Piece{span: run, file: file, head: head, tail: tail}
	}

	return pieces
}
