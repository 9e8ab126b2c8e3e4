package document

import (
	"regexp"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
)

// HashSuffix matches what kustomize appends to the name of a generated object.
var HashSuffix = regexp.MustCompile(`-[2456789bcdfghkmt]{10}$`)

// BuildNotes say what kustomize did, or could not do. The rules read them under input.source.build.
type BuildNotes struct {
	// Variables are the paths of an object that still hold a ${VARIABLE}, which nothing is known to fill in.
	Variables   []fieldpath.Path `json:"variables,omitempty"`
	Rounded     []Rounding       `json:"rounded,omitempty"`
	Replaced    []ReplacedList   `json:"replaced,omitempty"`
	Overwritten []OverwrittenMap `json:"overwritten,omitempty"`
	Copied      *CopiedValue     `json:"copied,omitempty"`
	// Unmatched are the patches' targets and the images, in a kustomization, that select nothing.
	Unmatched []fieldpath.Path `json:"unmatched,omitempty"`
	// Tolerated is the first part of a kustomization that kustomize would refuse, if only Flux's lenient reader gets the file.
	Tolerated *Oversight `json:"tolerated,omitempty"`
}

// Rounding is an integer that was Written with other digits than it is Built with.
type Rounding struct {
	Path    fieldpath.Path `json:"path"`
	Written string         `json:"written"`
	Built   string         `json:"built"`
}

// ReplacedList is a list that a strategic merge patch replaced, where it would merge one of a built-in kind.
type ReplacedList struct {
	Path fieldpath.Path `json:"path"`
	// Lost holds, under the name of each item that the patch gives again, the fields that are gone.
	Lost map[string][]string `json:"lost"`
}

// OverwrittenMap is a map that a JSON patch's add has replaced with one of other keys.
type OverwrittenMap struct {
	Path fieldpath.Path `json:"path"`
	Lost []string       `json:"lost"`
}

// CopiedValue is one in an overlay's patch that has the name of a Sibling overlay, whose own patch has the same value there.
type CopiedValue struct {
	Field   string `json:"field"`
	Own     string `json:"own"`
	Sibling string `json:"sibling"`
}
