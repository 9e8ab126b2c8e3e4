package yamlread

import (
	"bytes"
	"io"
	"slices"
	"unicode/utf8"
)

// Piece is a run of documents, or of the items of a List, that stays in its file until it is read.
type Piece struct {
	span
	offset
	file io.ReaderAt
	// list is set for a run of items.
	list   *list
	isJSON bool
}

// Pieces cuts a file into pieces of about a size, without holding it in memory. What cannot be cut stays in one piece.
// A List is never parsed whole, so an alias or a quoted string that reaches across pieces is an error.
func Pieces(file *io.SectionReader, size int64) ([]Piece, error) {
	outlines := outlineJSON(file, size)
	if outlines == nil {
		outlines = outlineYAML(file, size)
	}

	var pieces []Piece

	for _, document := range outlines {
		switch list, last := document.asList(file), len(pieces)-1; {
		case list != nil:
			for _, run := range document.runs {
				pieces = append(pieces, Piece{span: run, file: file, list: list, isJSON: document.isJSON})
			}
		case last >= 0 && pieces[last].list == nil && pieces[last].Size() < size:
			pieces[last].end = document.end
		default:
			pieces = append(pieces, Piece{span: document.span, file: file})
		}
	}

	var before Piece

	for i := range pieces {
		if _, err := io.Copy(&before.offset, span{before.start, pieces[i].start}.in(file)); err != nil {
			return nil, err
		}

		before.start, pieces[i].offset = pieces[i].start, before.offset
	}

	return pieces, nil
}

// offset counts the lines that precede a piece, and the characters before it on its first line.
type offset struct{ line, column int }

func (o *offset) Write(data []byte) (int, error) {
	if lines := bytes.Count(data, []byte("\n")); lines > 0 {
		o.line, o.column = o.line+lines, 0
	}

	// A write may end inside a character, so utf8.RuneCount would count that one twice.
	for _, char := range data[bytes.LastIndexByte(data, '\n')+1:] {
		if utf8.RuneStart(char) {
			o.column++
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

	if p.isJSON {
		data = slices.Concat([]byte("["), data, []byte("]"))
		p.column--
	}

	texts := Split(name, data)
	for _, text := range texts {
		if text.line == 0 {
			text.column += p.column
		}

		text.line, text.list = text.line+p.line, p.list
	}

	return texts, nil
}
