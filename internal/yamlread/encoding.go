package yamlread

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// replacement stands for bytes that are not valid in the file's encoding.
const replacement = "\uFFFD"

// ToUTF8 decodes a file with the call that kubectl makes: as UTF-8, unless a byte-order mark says otherwise.
func ToUTF8(data []byte) ([]byte, *SyntaxError) {
	// Most files need no copy. The marks of UTF-16 are not valid UTF-8.
	if utf8.Valid(data) {
		return bytes.TrimPrefix(data, []byte("\uFEFF")), nil
	}

	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, errorAfter(text, err.Error())
	}

	return text, nil
}
