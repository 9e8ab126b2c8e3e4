package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/fleetvet/fleetvet/internal/printable"
)

// writeArray writes a JSON array with an element for each item. It converts one at a time, so that none has to be kept.
func writeArray[Item, Element any](out *bufio.Writer, indent string, items []Item, convert func(Item) Element) error {
	opening, closing := "[", "[]"

	for _, item := range items {
		text, err := marshal(convert(item), indent+"\t")
		if err != nil {
			return err
		}

		fmt.Fprintf(out, "%s\n%s\t%s", opening, indent, text)

		opening, closing = ",", "\n"+indent+"]"
	}

	_, err := out.WriteString(closing)

	return err
}

// unsafeInLog matches what encoding/json leaves as it is, and a terminal or a CI runner would obey.
var unsafeInLog = regexp.MustCompile(`[\x7f-\x9f]|` + printable.CICommand.String())

// marshal spells the first character of each such match as an escape, which changes no value.
func marshal(value any, indent string) (string, error) {
	encoded, err := json.MarshalIndent(value, indent, "\t")

	text := string(encoded)
	if !strings.Contains(text, "##") && !strings.ContainsFunc(text, func(char rune) bool { return char >= unicode.MaxASCII }) {
		return text, err
	}

	return unsafeInLog.ReplaceAllStringFunc(text, func(match string) string {
		first, size := utf8.DecodeRuneInString(match)

		return fmt.Sprintf(`\u%04x`, first) + match[size:]
	}), nil
}
