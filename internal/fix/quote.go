package fix

import (
	"bytes"
	"errors"
	"maps"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/open-policy-agent/opa/v1/ast"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

var (
	errOtherChange = errors.New("quoting would change more than the values that were reported")
	errNotText     = errors.New("some of its bytes are not UTF-8, and would be lost; save it as UTF-8")
)

// place is where a scalar stands in a file.
type place struct{ line, column int }

// use is one path to a scalar. Aliases and merge keys give a scalar several.
type use struct {
	place

	object finding.Ref
	path   string
}

// Quote returns a file's content with the scalars of these findings in quotes,
// and their number. It leaves a scalar that an alias also gives to another field.
func Quote(data []byte, findings []finding.Finding) ([]byte, int, error) {
	text, unreadable := yamlread.ToUTF8(data)
	if unreadable != nil {
		return nil, 0, unreadable
	}

	saved := encodingOf(data, text)
	if saved == nil {
		return nil, 0, errNotText
	}

	before := document.Read("", text)

	quoted, scalars := insertQuotes(text, scalarsToQuote(before, findings, bytes.ContainsRune(text, '*')))
	if len(scalars) == 0 {
		return data, 0, nil
	}

	// For example, an alias may use the scalar as a key.
	after := document.Read("", quoted)
	if !slices.EqualFunc(before, after, func(old, fixed document.Document) bool { return isOnlyQuoted(old, fixed.Value, scalars) }) {
		return nil, 0, errOtherChange
	}

	encoded, err := saved.NewEncoder().Bytes(quoted)

	return encoded, len(scalars), err
}

// scalarsToQuote returns the scalars to quote, with their text. One that aliases share needs a finding at each of its paths.
func scalarsToQuote(docs []document.Document, findings []finding.Finding, hasAliases bool) map[place]string {
	wanted, paths, built := map[use]bool{}, map[string]bool{}, map[place]bool{}

	for _, found := range findings {
		if found.Written != nil {
			found.Object, found.Path = finding.Ref{}, found.Written
		}

		path := found.Path.Term().String()
		wanted[use{place{found.At.Line, found.At.Column}, found.Object, path}], paths[path] = true, true

		// A build may give the object another name, and the value another path.
		if found.Scopes != nil {
			built[place{found.At.Line, found.At.Column}] = true
		}
	}

	scalars, mustStay := map[place]string{}, map[place]bool{}

	for _, doc := range docs {
		for _, spelling := range doc.YAML.Spellings() {
			path := spelling.Path.Term().String()
			if !paths[path] && !hasAliases && len(built) == 0 {
				continue
			}

			written, text, isPlain := doc.YAML.Plain(spelling.Path)
			shown, at := doc.YAML.Locate(spelling.Path), place{written.Line, written.Column}

			_, isShared := scalars[at]

			if isPlain && !isBadLabel(spelling.Path, text) && (wanted[use{place{shown.Line, shown.Column}, doc.Ref(), path}] || built[at] && !isShared) {
				scalars[at] = text
			} else {
				mustStay[at] = true
			}
		}
	}

	maps.DeleteFunc(scalars, func(at place, _ string) bool { return mustStay[at] })

	return scalars
}

// isBadLabel reports whether text such as +5 would be refused at this path in quotes too.
func isBadLabel(path fieldpath.Path, text string) bool {
	if len(path) < 2 {
		return false
	}

	parent, _ := path[len(path)-2].Value.(ast.String)

	return slices.Contains([]ast.String{"labels", "matchLabels", "nodeSelector", "selector"}, parent) &&
		len(validation.IsValidLabelValue(text)) > 0
}

// anchor matches what may stand between a node's position and its text.
var anchor = regexp.MustCompile(`^&\S+(\s+(#[^\r\n]*)?)+`)

// insertQuotes returns the text with the scalars in quotes, and those of them that it found where they were expected.
func insertQuotes(text []byte, scalars map[place]string) ([]byte, map[place]bool) {
	var (
		quoted []byte
		copied int
	)

	done, at := map[place]bool{}, place{line: 1, column: 1}

	for offset := 0; offset < len(text); {
		if scalar, wanted := scalars[at]; wanted {
			start := offset + len(anchor.Find(text[offset:]))
			if start >= copied && bytes.HasPrefix(text[start:], []byte(scalar)) {
				quoted = append(append(quoted, text[copied:start]...), `"`+scalar+`"`...)
				copied, done[at] = start+len(scalar), true
			}
		}

		char, size := utf8.DecodeRune(text[offset:])
		offset += size
		at.column++

		if endsLine(char, text[offset:]) {
			at = place{line: at.line + 1, column: 1}
		}
	}

	return append(quoted, text[copied:]...), done
}

// endsLine counts lines as the YAML parser does.
func endsLine(char rune, rest []byte) bool {
	return char == '\n' || char == '\u0085' || char == '\u2028' || char == '\u2029' || char == '\r' && !bytes.HasPrefix(rest, []byte("\n"))
}

// isOnlyQuoted reports whether a value equals the document's, except that these scalars have become strings.
func isOnlyQuoted(doc document.Document, fixed ast.Value, scalars map[place]bool) bool {
	return !slices.ContainsFunc(fieldpath.Diff(doc.Value, fixed), func(changed fieldpath.Difference) bool {
		position, text, _ := doc.YAML.Plain(changed.Path)

		return changed.Before == nil || !scalars[place{position.Line, position.Column}] || !ast.StringTerm(text).Equal(changed.After)
	})
}

// encodings are those that kubectl reads.
var encodings = []encoding.Encoding{
	unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

// encodingOf returns the encoding that turns the text back into the data, or nil if decoding lost some bytes.
func encodingOf(data, text []byte) encoding.Encoding {
	for _, candidate := range encodings {
		if encoded, err := candidate.NewEncoder().Bytes(text); err == nil && bytes.Equal(encoded, data) {
			return candidate
		}
	}

	return nil
}
