package document

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// Notes tell the rules what a document's value cannot. They read them under input.source, by these JSON names.
type Notes struct {
	yamlread.Notes

	// Moot holds the paths at which a finding would say nothing new: the tool reads the value in
	// another way, or drops it, or its fault is reported where the value is set.
	Moot []fieldpath.Path `json:"moot,omitempty"`
	// Unlisted marks a file that the kustomization beside it leaves out.
	Unlisted bool `json:"-"`
	// Stray marks a document that is no object, in a file that is meant for kubectl.
	Stray bool `json:"stray,omitempty"`
	// Listed marks an item of a List that is no object.
	Listed     bool `json:"listed,omitempty"`
	Kustomized bool `json:"kustomized,omitempty"`
	// Build holds what only a kustomize build shows.
	Build BuildNotes `json:"build,omitzero"`
	// GitOps holds what only Flux or Argo CD shows.
	GitOps GitOpsNotes `json:"gitops,omitzero"`
	// Unrendered marks a file of values whose templates are not in the input.
	Unrendered bool `json:"unrendered,omitempty"`
	// CRDInTemplates marks a custom resource whose CRD the templates of the same Helm release print.
	CRDInTemplates bool `json:"crd_in_templates,omitempty"`
	// ChartCRD marks a file in a chart's crds/, which Helm creates and never applies.
	ChartCRD bool `json:"chart_crd,omitempty"`

	// Schema holds what a CRD or a JSON schema says of a custom resource, and what the API server says of a CRD.
	Schema map[SchemaProblem][]SchemaFault `json:"schema,omitempty"`
	// Refusals holds what the API server holds against the CEL of a policy or a webhook, and Gatekeeper against one of its resources.
	Refusals map[string][]SchemaFault `json:"refusals,omitempty"`
	Applied  Applied                  `json:"applied,omitzero"`
	Pin      *Pin                     `json:"pin,omitempty"`
	// Change holds what only the comparison with a base shows.
	Change ChangeNotes `json:"change,omitzero"`

	// Literals are the texts that a chart's or a package's own files spell as Go would misprint them.
	Literals    []string     `json:"literals,omitempty"`
	Spellings   []Spelling   `json:"spellings,omitempty"`
	Alterations []Alteration `json:"alterations,omitempty"`
	Failure     *Failure     `json:"failure,omitempty"`
	// Unread holds the keys of a release's values that no template reads.
	Unread []UnreadValue `json:"unread,omitempty"`
	// Secrets holds the paths, in a file of values, of those that a template prints into a Secret.
	Secrets []fieldpath.Path `json:"secrets,omitempty"`
	// Versioned holds the paths of the values that follow the chart's version, its appVersion or the release's revision.
	Versioned []fieldpath.Path `json:"versioned,omitempty"`
	// ConfirmVersioned, if set, says that those are only the values which spell a version. It renders the chart again for the true ones.
	ConfirmVersioned func() []fieldpath.Path `json:"-"`
	// Untraced counts the suspect values that there was no time to trace.
	Untraced int `json:"untraced,omitempty"`

	// InSteps marks the output of a KUDO package, whose plans may apply one object in several forms.
	InSteps bool `json:"in_steps,omitempty"`
	// WrittenFor is the version of Kubernetes that a KUDO package declares.
	WrittenFor string `json:"written_for,omitempty"`
	// Overwritten holds the paths of the values that KUDO replaces with its own.
	Overwritten []fieldpath.Path `json:"overwritten,omitempty"`
	Package     *KudoPackage     `json:"package,omitempty"`
	Uses        []ParameterUse   `json:"uses,omitempty"`
}

// WithMoot returns the document with more moot paths.
func (d Document) WithMoot(paths ...fieldpath.Path) Document {
	if len(paths) > 0 {
		d.Notes.Moot = slices.Concat(d.Notes.Moot, paths)
	}

	return d
}

// Source returns what the rules read as input.source.
func (d Document) Source() (ast.Object, error) {
	source := ast.NewObject()

	if !reflect.ValueOf(&d.Notes).Elem().IsZero() {
		encoded, err := json.Marshal(d.Notes)
		if err != nil {
			return nil, err
		}

		decoded, err := ast.ValueFromReader(bytes.NewReader(encoded))
		if err != nil {
			return nil, err
		}

		source, _ = decoded.(ast.Object)
	}

	source.Insert(ast.InternedTerm("role"), ast.InternedTerm(string(d.Class)))

	if flag := stageFlags[d.Stage]; flag != "" {
		source.Insert(ast.InternedTerm(flag), ast.InternedTerm(true))
	}

	if d.IsPartial() {
		source.Insert(ast.InternedTerm("partial"), ast.InternedTerm(true))
	}

	if paths := d.Unknown(); paths != nil {
		unknown := make([]*ast.Term, len(paths))
		for i, path := range paths {
			unknown[i] = path.Term()
		}

		source.Insert(ast.InternedTerm("unknown"), ast.ArrayTerm(unknown...))
	}

	if d.Origin != nil && d.Origin.Scope() != "" {
		source.Insert(ast.InternedTerm("scoped"), ast.InternedTerm(true))
	}

	return source, nil
}

// stageFlags name the stages that the rules ask about.
var stageFlags = map[Stage]string{Rendered: "rendered", Built: "built"}
