package yamlread

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

var byteOrderMark = []byte("\uFEFF")

// SyntaxError is input that cannot be read, and where.
type SyntaxError struct {
	Line, Column int
	Reason       string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

// ToUTF8 returns a file's text without its byte-order mark. Like kubectl, it
// knows UTF-16 by that mark alone.
func ToUTF8(data []byte) ([]byte, *SyntaxError) {
	var err *SyntaxError

	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}):
		data, err = fromUTF16(data[2:], binary.LittleEndian)
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}):
		data, err = fromUTF16(data[2:], binary.BigEndian)
	default:
		data = bytes.TrimPrefix(data, byteOrderMark)
	}

	if err != nil {
		return nil, err
	}

	if before, _, found := bytes.Cut(data, []byte{0}); found {
		return nil, errorAfter(before, "the file holds a NUL byte: it is binary, or UTF-16 without a byte-order mark")
	}

	if !utf8.Valid(data) {
		at := firstInvalid(data)

		return nil, errorAfter(data[:at], fmt.Sprintf("byte 0x%02X is not UTF-8; save the file as UTF-8", data[at]))
	}

	return data, nil
}

func fromUTF16(data []byte, order binary.ByteOrder) ([]byte, *SyntaxError) {
	text := make([]byte, 0, len(data)/2)

	for ; len(data) >= 2; data = data[2:] {
		char := rune(order.Uint16(data))
		if utf16.IsSurrogate(char) {
			if len(data) < 4 {
				break
			}

			data = data[2:]
			if char = utf16.DecodeRune(char, rune(order.Uint16(data))); char == unicode.ReplacementChar {
				return nil, errorAfter(text, "the UTF-16 text holds half of a surrogate pair")
			}
		}

		text = utf8.AppendRune(text, char)
	}

	if len(data) > 0 {
		return nil, errorAfter(text, "the UTF-16 text ends in the middle of a character")
	}

	return text, nil
}

func firstInvalid(data []byte) int {
	at := 0
	for at < len(data) {
		char, size := utf8.DecodeRune(data[at:])
		if char == utf8.RuneError && size == 1 {
			break
		}

		at += size
	}

	return at
}

// errorAfter places an error just past the text that was read.
func errorAfter(read []byte, reason string) *SyntaxError {
	lineStart := bytes.LastIndexByte(read, '\n') + 1

	return &SyntaxError{
		Line:   1 + bytes.Count(read, []byte("\n")),
		Column: 1 + utf8.RuneCount(read[lineStart:]),
		Reason: reason,
	}
}
