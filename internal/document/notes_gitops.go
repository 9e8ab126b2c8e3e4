package document

import (
	"encoding/json"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
)

// GitOpsNotes say what Flux or Argo CD does to a document. The rules read them under input.source.gitops.
type GitOpsNotes struct {
	Substitutions []Substitution `json:"substitutions,omitempty"`
	// IsStrict says that the cluster's Flux stops at a variable without a value.
	IsStrict bool `json:"strict,omitempty"`
	// IsPostRendered marks a chart's output under Flux, which always reads it with kustomize.
	IsPostRendered bool `json:"post_rendered,omitempty"`
	// IsGenerated marks an Application that an ApplicationSet has made of its template.
	IsGenerated bool `json:"generated,omitempty"`
	// Unmatched is a patch whose target selects nothing, and Unreplaced a variable that no postBuild replaces. Neither stops Flux.
	Unmatched  *Oversight `json:"unmatched,omitempty"`
	Unreplaced *Oversight `json:"unreplaced,omitempty"`
	// Rounded are the integers that change as Flux substitutes variables.
	Rounded    []Rounding   `json:"rounded,omitempty"`
	Unexpanded []Unexpanded `json:"unexpanded,omitempty"`
	Renamed    *Renaming    `json:"renamed,omitempty"`
}

// Renaming is what a Kustomization's targetNamespace does to a Namespace. Home is the Kustomization's own namespace, and Path its spec.path.
type Renaming struct {
	From string `json:"from"`
	To   string `json:"to"`
	Home string `json:"home"`
	Path string `json:"path"`
}

// Oversight is a field that a tool passes over without a word.
type Oversight struct {
	Path   fieldpath.Path `json:"path"`
	Reason string         `json:"reason"`
}

// Substitution is a string in which Flux has replaced variables.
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
	// Unseen names those without a default that only a ConfigMap or a Secret outside the input could set.
	Unseen []string `json:"unseen,omitempty"`
}

// Unexpanded is an action, such as "{{.name}}", that an ApplicationSet's template mode does not expand, or has no value for.
type Unexpanded struct {
	Path       fieldpath.Path `json:"path"`
	Action     string         `json:"action"`
	GoTemplate bool           `json:"go_template,omitempty"`
}
