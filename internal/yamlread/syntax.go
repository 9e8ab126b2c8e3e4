package yamlread

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"
)

// SyntaxError is input that cannot be read, and where.
type SyntaxError struct {
	Line, Column int
	Reason       string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

// errorAfter places an error just past the text that was read.
func errorAfter(read []byte, reason string) *SyntaxError {
	lineStart := bytes.LastIndexByte(read, '\n') + 1

	return &SyntaxError{
		Line:   1 + bytes.Count(read, []byte("\n")),
		Column: 1 + utf8.RuneCount(read[lineStart:]),
		Reason: reason,
	}
}

func errorAt(node *yaml.Node, reason string) *SyntaxError {
	return &SyntaxError{Line: node.Line, Column: node.Column, Reason: reason}
}

// errorOn places an error at the first character of a line.
func (t *Text) errorOn(line int, reason string) *SyntaxError {
	return &SyntaxError{Line: line, Column: indentOf(t.lineFrom(line, 1)) + 1, Reason: reason}
}

// parseYAML returns the first document, which is all that kubectl reads between two separators, or nil if
// that is empty. A root may come with an error, which is then about the text that follows it.
func (t *Text) parseYAML() (*yaml.Node, *SyntaxError) {
	var document yaml.Node

	input := t.data
	if !bytes.HasSuffix(input, []byte("\n")) {
		// kubectl ends the last line, which shows in a block scalar.
		input = slices.Concat(input, []byte("\n"))
	}

	decoder := yaml.NewDecoder(bytes.NewReader(input))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, t.locateError(err)
	}

	root := document.Content[0]
	if err := checkAliases(root); err != nil {
		return nil, err
	}

	// The one known difference between the scanners: yaml/v3 passes over a tab between two comments.
	if bytes.IndexByte(input, '\t') >= 0 && tabNearComment.Match(input) {
		if _, err := kubeyaml.YAMLToJSON(input); err != nil && strings.HasSuffix(err.Error(), "cannot start any token") {
			return nil, t.locateError(err)
		}
	}

	if bytes.Contains(input, []byte("! ")) || bytes.Contains(input, []byte("!\n")) {
		t.restoreBareTags(root)
	}

	if isEmpty(root) {
		root = nil
	}

	return root, t.dropped(decoder)
}

func isEmpty(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Style == 0 && node.Value == ""
}

// restoreBareTags marks the scalars after a lone "!". They are strings, and yaml/v3 forgets the tag.
func (t *Text) restoreBareTags(node *yaml.Node) {
	if node.Kind == yaml.ScalarNode && node.Style == 0 && bytes.HasPrefix(t.lineFrom(node.Line, node.Column), []byte("!")) {
		node.Tag = "!"
	}

	for _, child := range node.Content {
		t.restoreBareTags(child)
	}
}

// dropped reports content that is left after the first document.
func (t *Text) dropped(decoder *yaml.Decoder) *SyntaxError {
	var next yaml.Node

	err := decoder.Decode(&next)
	if errors.Is(err, io.EOF) {
		return nil
	}

	from := next.Line
	if err != nil {
		from, _ = readMessage(err)
	}

	for i, line := range splitLines(t.data) {
		if i+1 >= from && !isBlankOrComment(line) && !holdsNoValue.Match(line) {
			return t.errorOn(i+1, "the document has ended before this line, and kubectl silently drops all from here to the next --- line")
		}
	}

	return nil
}

var (
	tabNearComment = regexp.MustCompile(`\t[ \t]*[#\r\n]`)
	holdsNoValue   = regexp.MustCompile(`^(%|(\.\.\.|---)\s*(#|$))`)

	message = regexp.MustCompile(`(?s)yaml: (?:line (\d+): )?(.*)`)
	// The library counts the lines of its parser's problems from 0, and those of its scanner's from 1.
	fromParser = regexp.MustCompile(`^did not find expected (key|node content|'-' indicator|',' or|<)|^found (undefined tag|duplicate %|incompatible)`)
	// These are noticed only lines after the quote, bracket or key that causes them.
	unclosed = regexp.MustCompile(`^(did not find expected ',' or|could not find expected ':'|found unexpected (end of stream|document indicator))`)

	unknownAnchor = regexp.MustCompile(`^unknown anchor '([\w-]+)'`)
	unprintable   = regexp.MustCompile(`[^\t\r\n -~\x{85}\x{A0}-\x{FFFC}\x{10000}-\x{10FFFF}]`)
)

// readMessage takes apart an error of the YAML libraries, which have no type for it.
func readMessage(err error) (line int, problem string) {
	match := message.FindStringSubmatch(err.Error())
	if match == nil {
		return 1, err.Error()
	}

	if line, _ = strconv.Atoi(match[1]); fromParser.MatchString(match[2]) {
		line++
	}

	return max(line, 1), match[2]
}

// locateError finds the line to edit. yaml/v3 names the line on which the enclosing
// construct opens, kubectl's parser that of the problem, and for some problems neither names any.
func (t *Text) locateError(err error) *SyntaxError {
	line, problem := readMessage(err)
	reason := "not valid YAML: " + problem

	var culprit *regexp.Regexp

	switch anchor := unknownAnchor.FindStringSubmatch(problem); {
	case anchor != nil:
		// The name is left out, since it may be a password that starts with "*".
		culprit = regexp.MustCompile(`\*` + anchor[1] + `(?:[^\w-]|$)`)
		reason = `not valid YAML: unknown anchor; put text that starts with "*" in quotes`
	case strings.Contains(problem, "control characters") && bytes.IndexByte(t.data, 0) >= 0:
		culprit, reason = unprintable, "the file holds a NUL byte: it is binary, or UTF-16 without a byte-order mark"
	case strings.Contains(problem, "control characters"), strings.Contains(problem, "UTF-8"):
		culprit = unprintable
	case unclosed.MatchString(problem):
		// yaml/v3 does not name a construct that opens on the first line.
		if err := yaml.Unmarshal(slices.Concat([]byte("\n"), t.data), &yaml.Node{}); err != nil {
			shifted, _ := readMessage(err)
			line = max(shifted-1, 1)
		}
	default:
		if _, err := kubeyaml.YAMLToJSON(t.data); err != nil && strings.HasSuffix(err.Error(), problem) {
			line, _ = readMessage(err)
		}
	}

	if culprit != nil {
		if at := culprit.FindIndex(t.data); at != nil {
			return errorAfter(t.data[:at[0]], reason)
		}
	}

	// A problem at the very end is on the last line, and not after it.
	line = min(line, countLineBreaks(bytes.TrimRight(t.data, "\r\n"))+1)

	return t.errorOn(line, reason+t.likelyCause(line))
}

// likelyCause names what is hard to see on or just above a line that does not parse. It only adds to a message.
func (t *Text) likelyCause(line int) string {
	text, above := bytes.TrimLeft(t.lineFrom(line, 1), " "), t.lineFrom(line-1, 1)

	switch {
	case bytes.HasPrefix(text, []byte("\t")):
		return "; the line is indented with a tab"
	case bytes.HasPrefix(text, []byte("```")):
		return "; the line is a Markdown fence"
	case bytes.ContainsRune(text, '\u00A0'), bytes.ContainsRune(above, '\u00A0'):
		return "; this line or the one above holds a no-break space (U+00A0)"
	case bytes.HasPrefix(t.data, []byte("//")):
		return "; the first line is a // comment, which neither YAML nor JSON has"
	default:
		return ""
	}
}
