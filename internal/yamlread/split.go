package yamlread

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// stream is what the texts of one file share.
type stream struct {
	texts []*Text
	// isLossy says that decoding replaced some bytes.
	isLossy bool

	objectsOnce sync.Once
	firstObject *Text
}

// Split cuts a file into the texts of its documents, as kubectl does: concatenated JSON values, or YAML between "---" lines.
func Split(file string, data []byte) []*Text {
	decoded, err := ToUTF8(data)
	if err != nil {
		return []*Text{{broken: err, stream: &stream{}}}
	}

	texts := splitJSON(file, decoded)
	if texts == nil {
		texts = splitYAML(decoded, 0)
	}

	shared := &stream{isLossy: !utf8.Valid(data)}
	for _, text := range texts {
		text.stream = shared
	}

	if len(texts) > MaxDocuments {
		return []*Text{texts[MaxDocuments].refused(fmt.Sprintf("the file holds more than %d documents; split it", MaxDocuments))}
	}

	shared.texts = slices.Clone(texts)

	return texts
}

// splitYAML cuts where apimachinery's YAMLReader does, which gives no positions. It starts at an offset.
// Where kubectl refuses what YAML allows, the text is still read, since the file may be another tool's.
func splitYAML(data []byte, start int) []*Text {
	var texts []*Text

	first := errorAfter(data[:start], "")
	text, at, number := &Text{line: first.Line - 1, column: first.Column - 1}, start, first.Line-1

	// directive is the first line of a text that has no other content so far.
	directive, hasContent := 0, false

	cut := func(end, next, linesBefore int) {
		text.data, text.above = data[start:end], data[:start]
		following := &Text{line: linesBefore}

		if directive > 0 && !hasContent {
			following.refusal = &SyntaxError{Line: directive, Column: 1, Reason: "kubectl refuses a directive such as %YAML; delete the line"}
		} else {
			texts = append(texts, text)
		}

		text, start, directive, hasContent = following, next, 0, false
	}

	for line := range bytes.Lines(data[start:]) {
		rest, isSeparator := bytes.CutPrefix(line, []byte("---"))

		switch number++; {
		case isSeparator && isBlankOrComment(rest):
			// kubectl leaves a separator that opens a text to the parser.
			if at > start {
				cut(at, at+len(line), number)
			}
		case isSeparator:
			if at > start && (rest[0] == ' ' || rest[0] == '\t') {
				cut(at, at, number-1)
			}

			if hasContent = true; text.refusal == nil {
				text.refusal = &SyntaxError{Line: number, Column: 1, Reason: "kubectl refuses a line that starts with --- and has more than a comment after it"}
			}
		case line[0] == '%' && directive == 0 && (bytes.HasPrefix(line, []byte("%YAML")) || bytes.HasPrefix(line, []byte("%TAG"))):
			directive = number
		case !hasContent:
			hasContent = !isBlankOrComment(line) && (directive == 0 || line[0] != '%')
		}

		if at += len(line); len(texts) > MaxDocuments {
			break
		}
	}

	text.data, text.above = data[start:], data[:start]

	return append(texts, text)
}

// IsAmongObjects reports whether some document of the file has a Kubernetes apiVersion, so that the file is meant for kubectl.
func (d *Document) IsAmongObjects() bool { return d.text != nil && d.text.stream.holdsObjects() }

// FollowsObject is IsAmongObjects for the documents up to this one.
func (d *Document) FollowsObject() bool {
	return d.IsAmongObjects() && d.text.stream.firstObject.line <= d.text.line
}

func (s *stream) holdsObjects() bool {
	s.objectsOnce.Do(func() {
		if i := slices.IndexFunc(s.texts, (*Text).holdsObject); i >= 0 {
			s.firstObject = s.texts[i]
		}
	})

	return s.firstObject != nil
}

func (t *Text) holdsObject() bool {
	// This only spares the parsing of a long file that is no manifest.
	if !bytes.Contains(t.data, []byte("apiVersion")) {
		return false
	}

	return slices.ContainsFunc(t.Within(MaxDocumentSize)[0].Parse(), func(tree Tree) bool {
		version := tree.Document().field("apiVersion")

		return version == "v1" || strings.Contains(version, "/")
	})
}
