package yamlread

import (
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// replacement stands for bytes that are not valid in the file's encoding.
const replacement = "\uFFFD"

// ToUTF8 decodes a file with the call that kubectl makes: as UTF-8, unless a byte-order mark says otherwise.
func ToUTF8(data []byte) ([]byte, *SyntaxError) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, errorAfter(text, err.Error())
	}

	return text, nil
}
