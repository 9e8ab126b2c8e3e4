package yamlread

import (
	"bytes"
	"fmt"

	"go.yaml.in/yaml/v3"
)

// Limits on what is read. docs/usage.md lists them.
const (
	// MaxDocumentSize is far above the 3 MiB that the API server takes, since a List is one document.
	MaxDocumentSize = 64 << 20
	MaxDepth        = 512
	// MaxAliased is the number of values that aliases and merge keys may add to a document.
	MaxAliased = 250_000
	// MaxDocuments is how many one file may hold.
	MaxDocuments = 1_000_000
	// maxNoted bounds the notes on a document, each of which holds its path, to about 100,000.
	maxNoted = 2_000_000
	// bytesPerValue derives the limit on values from the limit on size, so that one flag lifts both.
	bytesPerValue = 64
)

// liftsLimits is appended to the errors that --max-document-size can lift.
const liftsLimits = "; --max-document-size raises the limit"

// Within cuts a long List into parts, and returns any other text as it is.
// A text beyond the limits that follow from maxSize parses as an error.
func (t *Text) Within(maxSize int64) []*Text {
	if int64(len(t.data)) > maxSize {
		return []*Text{t.refused(fmt.Sprintf("the document has %d bytes, more than the limit of %d%s", len(t.data), maxSize, liftsLimits))}
	}

	// A value takes hundreds of bytes of memory, however short its text.
	limit := int(max(maxSize/bytesPerValue, MaxAliased))

	texts := t.cutList(limit)
	for i, text := range texts {
		if text.HasMoreValuesThan(limit) {
			texts[i] = text.refused(tooManyValues(limit))
		}
	}

	return texts
}

func tooManyValues(limit int) string {
	return fmt.Sprintf("the document holds more than %d values%s", limit, liftsLimits)
}

func (t *Text) refused(reason string) *Text {
	return &Text{line: t.line, stream: t.stream, part: t.part, membership: t.membership, broken: &SyntaxError{Line: 1, Reason: reason}}
}

// HasMoreValuesThan counts the entries of maps and lists without parsing. For YAML it errs upwards.
func (t *Text) HasMoreValuesThan(limit int) bool {
	if len(t.data) <= limit {
		return false
	}

	count := 0

	if !t.isJSON {
		for _, opener := range []string{",", "[", "{", "- ", "? "} {
			count += bytes.Count(t.data, []byte(opener))
		}

		return count+countLineBreaks(t.data) > limit
	}

	for at := 0; at < len(t.data); at++ {
		switch t.data[at] {
		case '"':
			at = closingQuote(t.data, at)
		case ',', '[', '{':
			count++
		}
	}

	return count > limit
}

// aliasCounter counts the values that aliases stand for without expanding them, so a "billion laughs" file costs nothing.
type aliasCounter struct {
	// weights has the size of each anchored node that has been walked to its end.
	weights map[*yaml.Node]int
	added   int
	err     *SyntaxError
}

func checkAliases(root *yaml.Node) *SyntaxError {
	counter := aliasCounter{weights: map[*yaml.Node]int{}}
	counter.weigh(root)

	return counter.err
}

func (c *aliasCounter) weigh(node *yaml.Node) int {
	if c.err != nil {
		return 0
	}

	if node.Kind == yaml.AliasNode {
		weight, isComplete := c.weights[node.Alias]

		switch c.added += weight; {
		case !isComplete:
			c.err = errorAt(node, fmt.Sprintf("the anchor %q contains itself", node.Value))
		case c.added > MaxAliased:
			c.err = errorAt(node, fmt.Sprintf("aliases expand to more than %d values", MaxAliased))
		}

		return weight
	}

	// Long text counts for more, or a few aliases could stand for gigabytes.
	weight := 1 + len(node.Value)/256
	for _, child := range node.Content {
		weight += c.weigh(child)
	}

	if node.Anchor != "" {
		c.weights[node] = weight
	}

	return weight
}
