package document

import (
	"encoding/json"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
)

// GitOpsNotes say what Flux or Argo CD does to a document. The rules read them under input.source.gitops.
type GitOpsNotes struct {
	Substitutions []Substitution `json:"substitutions,omitempty"`
	// Rounded are the integers that change as Flux substitutes variables.
	Rounded    []Rounding   `json:"rounded,omitempty"`
	Unexpanded []Unexpanded `json:"unexpanded,omitempty"`
}

// Substitution is a string in which Flux has replaced variables, all of which are known.
type Substitution struct {
	Path fieldpath.Path `json:"path"`
	// Written is the string before, and Text after.
	Written string `json:"written"`
	Text    string `json:"text"`
	// Retyped is the number or the boolean that Text is read as, if it does not stay a string.
	Retyped json.RawMessage `json:"retyped,omitempty"`
	// Unset names the variables that have neither a value nor a default. Set then names those that have a value.
	Unset []string `json:"unset,omitempty"`
	Set   []string `json:"set,omitempty"`
}

// Unexpanded is an action, such as "{{.name}}", that an ApplicationSet's template mode does not expand.
type Unexpanded struct {
	Path       fieldpath.Path `json:"path"`
	Action     string         `json:"action"`
	GoTemplate bool           `json:"go_template,omitempty"`
}
