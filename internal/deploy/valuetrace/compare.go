package valuetrace

import (
	"encoding/base64"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/open-policy-agent/opa/v1/ast"
	"go.yaml.in/yaml/v3"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
)

// baseline is the output that the tool itself gives. Its nodes are parsed
// once, so they name the same place in every comparison.
type baseline struct {
	outputs  []Output
	roots    map[*Output]*yaml.Node
	embedded map[*yaml.Node]*yaml.Node
}

func newBaseline(outputs []Output) *baseline {
	return &baseline{outputs: outputs, roots: map[*Output]*yaml.Node{}, embedded: map[*yaml.Node]*yaml.Node{}}
}

// site is a place in the baseline: a byte of a scalar's value.
type site struct {
	node   *yaml.Node
	offset int
}

// hit is a difference that a change accounts for.
type hit struct {
	site
	change
	document.Landing

	output *Output
}

// stray is a line of a scalar with a difference that no change accounts for.
type stray struct {
	site
	document.Landing

	output     *Output
	old, other string
}

// comparison walks the baseline and another render side by side.
type comparison struct {
	hits   []hit
	strays []stray
	// unexplained says that something else differs too.
	unexplained bool
	// retyped holds the scalars that gained or lost quotes.
	retyped map[string]bool

	base    *baseline
	changes changeIndex
	output  *Output
	path    fieldpath.Path
	depth   int // of strings that are being read as YAML
}

func (b *baseline) compare(outputs []Output, changes []change) *comparison {
	c := &comparison{base: b, changes: indexChanges(changes), retyped: map[string]bool{}}

	for i, j := range align(c, b.outputs, outputs, func(output Output) string { return output.File }) {
		if c.output = &b.outputs[i]; c.output.Text == outputs[j].Text {
			continue
		}

		if b.roots[c.output] == nil {
			b.roots[c.output] = parseYAML(c.output.Text)
		}

		c.nodes(b.roots[c.output], parseYAML(outputs[j].Text))
	}

	return c
}

// parseYAML returns a node of no kind for text that is not one YAML document.
func parseYAML(text string) *yaml.Node {
	var root, next yaml.Node

	decoder := yaml.NewDecoder(strings.NewReader(text))
	if decoder.Decode(&root) != nil || len(root.Content) != 1 || !errors.Is(decoder.Decode(&next), io.EOF) {
		return &yaml.Node{}
	}

	return root.Content[0]
}

func (c *comparison) nodes(old, other *yaml.Node) {
	switch {
	case old.Kind != other.Kind, old.Kind == 0:
		c.unexplained = true
	case old.Kind == yaml.ScalarNode:
		c.scalars(old, other)
	case old.Kind == yaml.SequenceNode:
		for i, j := range align(c, old.Content, other.Content, outline) {
			c.below(ast.InternedTerm(i), old.Content[i], other.Content[j])
		}
	case old.Kind == yaml.MappingNode:
		olds, others := slices.Collect(slices.Chunk(old.Content, 2)), slices.Collect(slices.Chunk(other.Content, 2))
		for i, j := range align(c, olds, others, func(entry []*yaml.Node) string { return outline(entry[0]) }) {
			c.below(ast.StringTerm(olds[i][0].Value), olds[i][0], others[j][0])
			c.below(ast.StringTerm(olds[i][0].Value), olds[i][1], others[j][1])
		}
	}
}

func (c *comparison) below(step *ast.Term, old, other *yaml.Node) {
	if c.depth == 0 {
		c.path = append(c.path, step)
		defer func() { c.path = c.path[:len(c.path)-1] }()
	}

	c.nodes(old, other)
}

// outline tells an item from its neighbours, whatever the spelling of its numbers.
func outline(node *yaml.Node) string {
	if node.Kind == yaml.MappingNode && len(node.Content) > 0 {
		return node.Content[0].Value + ":" + skeleton(node.Content[1].Value)
	}

	return skeleton(node.Value)
}

func (c *comparison) scalars(old, other *yaml.Node) {
	// toYaml and toJson put text in quotes, which changes its type.
	if (old.Style == 0) != (other.Style == 0) {
		c.unexplained, c.retyped[other.Value] = true, true
	}

	if old.Value == other.Value {
		return
	}

	if whole, found := c.changes.exact(old.Value, other.Value); found {
		c.record(site{node: old}, whole, c.placeOf(old))

		return
	}

	c.strings(old, old.Value, other.Value)
}

// placeOf is the place of what fills a whole scalar.
func (c *comparison) placeOf(scalar *yaml.Node) document.Place {
	switch {
	case scalar.Style != 0:
		return document.Quoted
	case c.depth > 0:
		return document.Embedded
	default:
		return document.Bare
	}
}

// strings looks inside two strings that differ: through base64, then as YAML, else as text.
func (c *comparison) strings(node *yaml.Node, old, other string) {
	if plainOld, ok := fromBase64(old); ok {
		if plainOther, ok := fromBase64(other); ok {
			old, other = plainOld, plainOther
		}
	}

	if node.Style&yaml.LiteralStyle != 0 || strings.Contains(old, "\n") || strings.HasPrefix(old, "{") || strings.HasPrefix(old, "[") {
		if c.base.embedded[node] == nil {
			c.base.embedded[node] = parseYAML(old)
		}

		if tree := c.base.embedded[node]; len(tree.Content) > 0 {
			if otherTree := parseYAML(other); otherTree.Kind == tree.Kind {
				c.depth++
				c.nodes(tree, otherTree)
				c.depth--

				return
			}
		}
	}

	c.text(node, old, other)
}

func fromBase64(text string) (string, bool) {
	decoded, err := base64.StdEncoding.DecodeString(text)

	return string(decoded), err == nil && utf8.Valid(decoded)
}

func (c *comparison) record(at site, explanation change, place document.Place) {
	c.hits = append(c.hits, hit{site: at, change: explanation, Landing: c.landing(explanation.from, place), output: c.output})
}

func (c *comparison) landing(printed string, place document.Place) document.Landing {
	return document.Landing{Template: c.output.File, Path: slices.Clone(c.path), Printed: printed, Place: place}
}
