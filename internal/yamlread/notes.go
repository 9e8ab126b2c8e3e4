package yamlread

import (
	"encoding/json"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
)

// largeDocument is the size from which Notes.Large is set. JSON's escapes
// make text at most six times as long, so a smaller one cannot reach 256 KiB.
const largeDocument = 32 << 10

// Notes say what reading a document changed or lost. The rules read them under input.source, by these JSON names.
type Notes struct {
	Faults      []Fault      `json:"faults,omitempty"`
	Respelled   []Respelling `json:"respelled,omitempty"`
	RetypedKeys []RetypedKey `json:"retyped_keys,omitempty"`
	Duplicates  []Duplicate  `json:"duplicates,omitempty"`
	MergedOver  []MergedKey  `json:"merged_over,omitempty"`
	Printed     []Printed    `json:"printed,omitempty"`
	// Large says that the document may be too big for client-side apply.
	Large bool `json:"large,omitempty"`
}

// Fault is a part of a document that kubectl cannot turn into JSON.
type Fault struct {
	Path   fieldpath.Path `json:"path"`
	Reason string         `json:"msg"`
	// IsCollectionKey marks a map or a list in a key's place, which is how YAML reads an unquoted {{ name }}.
	IsCollectionKey bool `json:"-"`
}

// Respelling is a number or a boolean that is sent in another spelling than its Text.
type Respelling struct {
	Path    fieldpath.Path  `json:"path"`
	Text    string          `json:"text"`
	Value   json.RawMessage `json:"value"`
	Rounded bool            `json:"rounded"`
}

// RetypedKey is a key that is sent in another spelling than its Text.
type RetypedKey struct {
	Path fieldpath.Path `json:"path"`
	Text string         `json:"text"`
}

// Duplicate is a key that was given before, on Line, perhaps with the Same value.
type Duplicate struct {
	Path fieldpath.Path `json:"path"`
	Line int            `json:"line"`
	Same bool           `json:"same"`
}

// MergedKey is a key, on Line, that a later merge key replaced.
type MergedKey struct {
	Path fieldpath.Path `json:"path"`
	Line int            `json:"line"`
}

// Printed is a string in which Go may have printed a float, or failed to print.
type Printed struct {
	Path  fieldpath.Path `json:"path"`
	Value string         `json:"value"`
}

// Problems returns the faults and the duplicate keys, for readers that have no rules to report them.
func (n Notes) Problems() []Fault {
	problems := append([]Fault(nil), n.Faults...)
	for _, duplicate := range n.Duplicates {
		problems = append(problems, Fault{Path: duplicate.Path, Reason: "the key is given twice"})
	}

	return problems
}
