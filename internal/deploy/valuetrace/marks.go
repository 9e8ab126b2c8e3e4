package valuetrace

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"
	"unicode/utf8"

	"github.com/fleetvet/fleetvet/internal/finding"
)

const maxExcerpt = 160

// Mark says which part of a template printed an output from a line and column on.
type Mark struct {
	Line, Column int
	From         finding.Location
	// Action is the text between the braces, or "" for the template's own text.
	Action string
}

// A tag is printed in front of each part of a template. Its brackets are private-use characters.
var tagPattern = regexp.MustCompile("\uE000([0-9]+)\uE001")

// tagger numbers the parts of templates.
type tagger struct{ marks []Mark }

// tag returns a template that also prints a tag before each action and each line of text.
// Named templates stay as they are, since their output is often parsed or compared.
func (t *tagger) tag(file, text string) string {
	tree := parse.New(file)
	tree.Mode = parse.SkipFuncCheck

	if _, err := tree.Parse(text, "", "", map[string]*parse.Tree{}); err != nil {
		return text
	}

	var (
		tagged       strings.Builder
		copied, line int
	)

	insert := func(offset int, format, action string) {
		line += strings.Count(text[copied:offset], "\n")
		tagged.WriteString(text[copied:offset] + fmt.Sprintf(format, fmt.Sprintf("\uE000%d\uE001", len(t.marks))))
		copied = offset

		if action != "" {
			offset = strings.LastIndex(text[:offset], "{{")
		}

		t.marks = append(t.marks, Mark{From: finding.Location{File: file, Position: position(text, offset, line+1, action)}, Action: action})
	}

	for _, node := range printers(tree.Root) {
		offset := int(node.Position())

		literal, isText := node.(*parse.TextNode)
		if !isText {
			// The tag goes inside the braces, so that "{{-" still trims.
			inside := text[strings.LastIndex(text[:offset], "{{")+len("{{"):]
			insert(len(text)-len(strings.TrimPrefix(inside, "-"))+trimMarkerSpace(inside), `"%s"}}{{ `, node.String())

			continue
		}

		for part := range strings.Lines(string(literal.Text)) {
			if strings.TrimSpace(part) != "" {
				insert(offset+len(part)-len(strings.TrimLeft(part, " \t")), "%s", "")
			}

			offset += len(part)
		}
	}

	return tagged.String() + text[copied:]
}

// trimMarkerSpace returns the length of the blank after a trim marker, and takes back the minus of a negative number.
func trimMarkerSpace(inside string) int {
	switch {
	case !strings.HasPrefix(inside, "-"):
		return 0
	case strings.ContainsAny(inside[1:2], " \t\r\n"):
		return 1
	default:
		return -1
	}
}

// printers returns the nodes that print, in the order of the text.
func printers(list *parse.ListNode) []parse.Node {
	if list == nil {
		return nil
	}

	var nodes []parse.Node

	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.IfNode:
			nodes = slices.Concat(nodes, printers(node.List), printers(node.ElseList))
		case *parse.RangeNode:
			nodes = slices.Concat(nodes, printers(node.List), printers(node.ElseList))
		case *parse.WithNode:
			nodes = slices.Concat(nodes, printers(node.List), printers(node.ElseList))
		case *parse.ActionNode:
			if len(node.Pipe.Decl) == 0 {
				nodes = append(nodes, node)
			}
		case *parse.TextNode, *parse.TemplateNode:
			nodes = append(nodes, node)
		}
	}

	return nodes
}

// position underlines an action, or the rest of a line of text.
func position(text string, offset, line int, action string) finding.Position {
	before := text[strings.LastIndexByte(text[:offset], '\n')+1 : offset]
	rest, _, _ := strings.Cut(text[offset:], "\n")
	rest = strings.TrimSuffix(rest, "\r")

	underlined := rest
	if end := strings.Index(rest, "}}"); action != "" && end >= 0 {
		underlined = rest[:end+len("}}")]
	}

	return finding.Position{
		Line: line, Column: utf8.RuneCountInString(before) + 1, Width: utf8.RuneCountInString(underlined),
		Excerpt: fmt.Sprintf("%.*s", maxExcerpt, before+rest), ExcerptColumn: 1,
	}
}

// read takes the tags out of what the templates printed, and returns the marks of each output.
func (t *tagger) read(printed []Output) map[string][]Mark {
	marks, ordinals := map[string][]Mark{}, map[string]int{}

	for _, whole := range printed {
		plain, tags := tagPattern.ReplaceAllString(whole.Text, ""), tagPattern.FindAllStringSubmatchIndex(whole.Text, -1)

		var (
			end, removed int
			last         Mark
		)

		for _, output := range Split(whole.File, plain) {
			start := end + strings.Index(plain[end:], output.Text)
			end = start + len(output.Text)

			// One action can print several documents.
			last.Line, last.Column = 1, 1
			own, counted, line := []Mark{last}, start, 1

			for ; len(tags) > 0 && tags[0][0]-removed < end; removed, tags = removed+tags[0][1]-tags[0][0], tags[1:] {
				number, err := strconv.Atoi(whole.Text[tags[0][2]:tags[0][3]])
				if err != nil || number >= len(t.marks) {
					continue
				}

				offset := max(tags[0][0]-removed, start)
				line, counted = line+strings.Count(plain[counted:offset], "\n"), offset

				last = t.marks[number]
				last.Line, last.Column = line, utf8.RuneCountInString(plain[max(strings.LastIndexByte(plain[:offset], '\n')+1, start):offset])+1
				own = append(own, last)
			}

			output.Ordinal = ordinals[output.File]
			ordinals[output.File]++
			marks[output.ID()] = own
		}
	}

	return marks
}

// MarksAt returns the mark that printed a position of an output, and the later ones on that line.
func MarksAt(marks []Mark, at finding.Position) []Mark {
	after := func(line, column int) int {
		i, _ := slices.BinarySearchFunc(marks, Mark{Line: line, Column: column}, func(mark, wanted Mark) int {
			return cmp.Or(cmp.Compare(mark.Line, wanted.Line), cmp.Compare(mark.Column, wanted.Column))
		})

		return i
	}

	return marks[max(after(at.Line, at.Column+1)-1, 0):after(at.Line+1, 0)]
}
