package yamlread

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// maxSimpleKey stays below the 1024 characters that YAML allows a key without "?".
const maxSimpleKey = 512

// simpleParser reads the YAML that most manifests keep to: ASCII, block maps and
// lists, and values on one line, without anchors, tags or escapes. It builds the
// nodes of the YAML library several times as fast, and gives up at anything else,
// errors included. FuzzSimpleParser holds the two together.
type simpleParser struct {
	unread string
	// line is the current line with content, or "" at the end; at is an offset in it.
	line       string
	number, at int

	depth  int
	gaveUp bool
	batch  []yaml.Node
	// children holds those of all the collections that are open.
	children []*yaml.Node
}

// parse returns nil for a text that needs the library. It overwrites the nodes of the call before.
func (p *simpleParser) parse(data []byte) *yaml.Node {
	for i, char := range data {
		if char > '~' || char < ' ' && char != '\n' && !bytes.HasPrefix(data[i:], []byte("\r\n")) {
			return nil
		}
	}

	*p = simpleParser{unread: string(data), batch: p.batch[:0], children: p.children[:0]}
	if p.nextLine(); p.line == "---" {
		p.nextLine()
	}

	if root := p.block(); !p.gaveUp && p.line == "" {
		return root
	}

	return nil
}

func (p *simpleParser) giveUp() *yaml.Node {
	p.gaveUp, p.unread, p.line, p.at = true, "", "", 0

	return nil
}

func (p *simpleParser) rest() string { return p.line[p.at:] }

// skip passes some characters, and the spaces after them.
func (p *simpleParser) skip(count int) {
	for p.at += count; p.at < len(p.line) && p.line[p.at] == ' '; {
		p.at++
	}
}

func (p *simpleParser) atLineEnd() bool {
	return p.at == len(p.line) || p.line[p.at] == '#' && (p.at == 0 || p.line[p.at-1] == ' ')
}

func (p *simpleParser) atItem() bool { return strings.HasPrefix(p.rest(), "- ") }

func (p *simpleParser) nextLine() {
	for p.unread != "" {
		p.line, p.unread, _ = strings.Cut(p.unread, "\n")
		p.line, p.number, p.at = strings.TrimSuffix(p.line, "\r"), p.number+1, 0

		if p.skip(0); !p.atLineEnd() {
			return
		}
	}

	p.line, p.at = "", 0
}

// node starts one at the current place. They are made in batches, to spare the allocator.
func (p *simpleParser) node(kind yaml.Kind) *yaml.Node {
	if len(p.batch) == cap(p.batch) {
		p.batch = make([]yaml.Node, 0, min(32+2*cap(p.batch), 1024))
	}

	p.batch = append(p.batch, yaml.Node{Kind: kind, Line: p.number, Column: p.at + 1})

	return &p.batch[len(p.batch)-1]
}

// collection gives a new node the children that read adds.
func (p *simpleParser) collection(kind yaml.Kind, read func()) *yaml.Node {
	if p.depth++; p.depth > MaxDepth {
		return p.giveUp()
	}

	node, first := p.node(kind), len(p.children)
	read()

	node.Content = slices.Clone(p.children[first:])
	p.children, p.depth = p.children[:first], p.depth-1

	return node
}

func (p *simpleParser) add(child *yaml.Node) { p.children = append(p.children, child) }

// block reads the map or list that starts here. A line that fits no open one is left unread.
func (p *simpleParser) block() *yaml.Node {
	indent := p.at

	switch {
	case p.atItem():
		return p.collection(yaml.SequenceNode, func() {
			for p.at == indent && p.atItem() {
				p.add(p.item())
			}
		})
	case p.keyLength() > 0:
		return p.collection(yaml.MappingNode, func() {
			for p.at == indent && p.keyLength() > 0 {
				p.add(p.key())
				p.add(p.value(indent))
			}
		})
	default:
		return p.giveUp()
	}
}

func (p *simpleParser) item() *yaml.Node {
	if p.skip(1); p.atItem() || p.keyLength() > 0 {
		return p.block()
	}

	return p.lastOnLine()
}

// keyLength is 0 unless a plain key and its colon come next.
func (p *simpleParser) keyLength() int {
	rest := p.rest()

	for i := range min(len(rest), maxSimpleKey) {
		switch char := rest[i]; {
		case char == ':' && (i+1 == len(rest) || rest[i+1] == ' '):
			return i
		case !isAlphanumeric(char) && (i == 0 || char != '.' && char != '/' && char != '-' && char != '_'):
			return 0
		}
	}

	return 0
}

func isAlphanumeric(char byte) bool {
	return 'a' <= char && char <= 'z' || 'A' <= char && char <= 'Z' || '0' <= char && char <= '9'
}

// key stops right after the colon.
func (p *simpleParser) key() *yaml.Node {
	key := p.node(yaml.ScalarNode)
	key.Value = p.rest()[:p.keyLength()]
	p.at += len(key.Value) + 1

	return key
}

func (p *simpleParser) value(keyIndent int) *yaml.Node {
	line, column := p.number, p.at+1

	if p.skip(0); !p.atLineEnd() {
		return p.lastOnLine()
	}

	if p.nextLine(); p.at > keyIndent || p.at == keyIndent && p.atItem() {
		return p.block()
	}

	return &yaml.Node{Kind: yaml.ScalarNode, Line: line, Column: column}
}

func (p *simpleParser) lastOnLine() *yaml.Node {
	node := p.inline(false)
	if !p.atLineEnd() {
		return p.giveUp()
	}

	p.nextLine()

	return node
}

// inline reads a value that ends on this line, and the spaces after it.
func (p *simpleParser) inline(inFlow bool) *yaml.Node {
	switch rest := p.rest(); {
	case rest == "":
		return p.giveUp()
	case rest[0] == '[':
		return p.flow(yaml.SequenceNode, "]")
	case rest[0] == '{':
		return p.flow(yaml.MappingNode, "}")
	case rest[0] == '"':
		return p.quoted(yaml.DoubleQuotedStyle)
	case rest[0] == '\'':
		return p.quoted(yaml.SingleQuotedStyle)
	case isAlphanumeric(rest[0]), strings.IndexByte("/._$(+", rest[0]) >= 0, rest[0] == '-' && len(rest) > 1 && strings.IndexByte(" ,]}", rest[1]) < 0:
		return p.plain(inFlow)
	default:
		return p.giveUp()
	}
}

func (p *simpleParser) flow(kind yaml.Kind, closer string) *yaml.Node {
	node := p.collection(kind, func() {
		for p.skip(1); !p.gaveUp && !strings.HasPrefix(p.rest(), closer); {
			p.flowEntry(kind)

			if strings.HasPrefix(p.rest(), ",") {
				p.skip(1)
			} else if !strings.HasPrefix(p.rest(), closer) {
				p.giveUp()
			}
		}
	})
	if p.gaveUp {
		return nil
	}

	node.Style = yaml.FlowStyle

	p.skip(1)

	return node
}

func (p *simpleParser) flowEntry(kind yaml.Kind) {
	if kind == yaml.MappingNode {
		if p.keyLength() == 0 {
			p.giveUp()

			return
		}

		p.add(p.key())
		p.skip(0)
	}

	p.add(p.inline(true))
}

// quoted ends at the next quote. If that is doubled, the caller gives up at the second.
func (p *simpleParser) quoted(style yaml.Style) *yaml.Node {
	text, _, isClosed := strings.Cut(p.rest()[1:], p.rest()[:1])
	if !isClosed || strings.Contains(text, `\`) {
		return p.giveUp()
	}

	node := p.node(yaml.ScalarNode)
	node.Style, node.Value = style, text
	p.skip(len(text) + len(`""`))

	return node
}

func (p *simpleParser) plain(inFlow bool) *yaml.Node {
	text, ends := p.rest(), "#:"
	if inFlow {
		ends = "#:,[]{}?"
	}

	end := 1
	for ; end < len(text); end++ {
		if char := text[end]; isAlphanumeric(char) || strings.IndexByte(ends, char) < 0 {
			continue
		}

		// Inside a word, as in an image's tag, these are text.
		inWord := text[end] == '#' && text[end-1] != ' ' ||
			text[end] == ':' && end+1 < len(text) && (isAlphanumeric(text[end+1]) || text[end+1] == '/')
		if !inWord {
			break
		}
	}

	node := p.node(yaml.ScalarNode)
	node.Value = strings.TrimRight(text[:end], " ")
	p.skip(end)

	return node
}
