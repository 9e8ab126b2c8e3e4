package document

import "github.com/fleetvet/fleetvet/internal/fieldpath"

// Spelling is a number or a boolean in a file of values.
type Spelling struct {
	Path fieldpath.Path `json:"path"`
	// Text is how it is written, Printed how a template prints it, and Keeps what a string field keeps of it.
	Text    string `json:"text"`
	Printed string `json:"printed"`
	Keeps   string `json:"keeps"`
}

// Alteration is a value that reaches a template's output in another spelling.
type Alteration struct {
	// Document is the index of the value's document in its file.
	Document int            `json:"document"`
	Path     fieldpath.Path `json:"path"`
	Text     string         `json:"text"`
	// Lossy marks a whole number that a float64 cannot hold.
	Lossy    bool      `json:"lossy"`
	Landings []Landing `json:"landings"`
	// Quotable says that quoting the value fixes every landing and changes nothing else.
	Quotable bool `json:"quotable"`
}

// UnreadValue is a key of a release's values that no template reads.
type UnreadValue struct {
	// Path has that key last. The keys above it are read.
	Path fieldpath.Path `json:"path"`
	// Meant is a key that is read beside it, and is one slip away.
	Meant string `json:"meant,omitempty"`
	// Homes are other paths at which the same key would be read.
	Homes []fieldpath.Path `json:"homes,omitempty"`
	// Template and Line are set if the key is the chart's own, and a template reads Meant, which nothing sets.
	Template string `json:"template,omitempty"`
	Line     int    `json:"line,omitempty"`
	// MayBeSecret says that the chart can print a Secret, for which the value may be meant.
	MayBeSecret bool `json:"may_be_secret,omitempty"`
}

// Landing is a place in the output where an altered value shows.
type Landing struct {
	Template string         `json:"template"`
	Path     fieldpath.Path `json:"path"`
	Printed  string         `json:"printed"`
	Place    Place          `json:"place"`
}

// Place says how a printed value stands in the output.
type Place string

// The places.
const (
	Bare     Place = "bare"     // a whole unquoted scalar of the manifest
	Embedded Place = "embedded" // the same, in YAML or JSON inside a string
	Quoted   Place = "quoted"   // a whole string
	InText   Place = "text"     // a part of a string
)

// IsUnquoted reports whether a YAML parser decides the type of what stands there.
func (p Place) IsUnquoted() bool { return p == Bare || p == Embedded }

// KudoPackage is what the rules for a package's two files need to know of the rest of it.
type KudoPackage struct {
	Plans     []string `json:"plans,omitzero"`
	Templates []string `json:"templates,omitzero"`
	// Renders says that every template rendered.
	Renders bool `json:"renders"`
}

// ParameterUse is a place where a KUDO template or task names a parameter.
type ParameterUse struct {
	Name string `json:"name"`
	// In is the template's name, or the task's.
	In   string `json:"in"`
	Line int    `json:"line"`
	How  string `json:"how"`
	// Indirect marks a use through index or a variable, which KUDO does not compare with the declarations.
	Indirect bool `json:"indirect,omitempty"`
}

// Pin is a tag that the values of a release give to Agones' images, under a Key. Chart is the version of its chart, or a range.
type Pin struct {
	Chart string `json:"chart"`
	Key   string `json:"key"`
	Tag   string `json:"tag"`
}
