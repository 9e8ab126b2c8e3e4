// Package document holds what sources hand to checkers: a value, what it is, and where it came from.
package document

import (
	"cmp"
	"fmt"

	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// Class says what a document is. The rules read it as input.source.role.
type Class string

// The classes that a document's content decides.
const (
	Object Class = "object"
	// Untyped looks like an object, or is an item of a List, but lacks apiVersion or kind.
	Untyped    Class = "untyped"
	Other      Class = "other"
	Unreadable Class = "unreadable"
	// Encrypted is a SOPS document of which not even the type can be read.
	Encrypted Class = "encrypted"
)

// The classes that a source decides.
const (
	Kustomization     Class = "kustomization"
	HelmChart         Class = "helm-chart"
	HelmValues        Class = "helm-values"
	KudoOperator      Class = "kudo-operator"
	KudoParams        Class = "kudo-params"
	KudoParameterFile Class = "kudo-parameter-file"
	// RenderFailure has no value, and says in its notes why a chart, a package or a build gave no objects.
	RenderFailure Class = "render-failure"
)

// Stage says how far a document is on its way to a cluster.
type Stage int

const (
	// Authored is a document as it stands in a file.
	Authored Stage = iota
	// Rendered is the output of a template.
	Rendered
	// Ingredient is a file's document that is checked through the builds that use it.
	// Only the rules on how it is written apply to it.
	Ingredient
	// Built is the output of kustomize.
	Built
	// Admission is the object of an AdmissionReview.
	Admission
)

// Document is one YAML or JSON document, or one item of a List. It is passed
// by value and never changed in place: whoever knows more of it returns a copy.
type Document struct {
	File   string
	Value  ast.Value
	Class  Class
	Stage  Stage
	Notes  Notes
	Origin Origin
	// Order tells apart the documents that one template prints, whose lines all start at 1.
	Order int
	// Gaps are the parts that the input does not show.
	Gaps []Gap
	// Cluster names the cluster that Flux or Argo CD deploys the document to. It is "" for any other.
	Cluster string
	// YAML is the text that Value was read from: the file's own, or what a tool printed.
	YAML *yamlread.Document
}

// Text returns the string under a chain of keys, or "".
func (d Document) Text(keys ...string) string {
	return terms.Text(&ast.Term{Value: d.Value}, keys...)
}

// Kind returns the document's kind, or "".
func (d Document) Kind() string { return d.Text("kind") }

// Name returns its metadata.name, or "".
func (d Document) Name() string { return d.Text("metadata", "name") }

// Namespace returns its metadata.namespace, or "".
func (d Document) Namespace() string { return d.Text("metadata", "namespace") }

// Type returns its group, version and kind.
func (d Document) Type() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(d.Text("apiVersion"), d.Kind())
}

// Ref names the object. It is zero for other documents.
func (d Document) Ref() finding.Ref {
	if d.Class != Object {
		return finding.Ref{}
	}

	return finding.Ref{GroupKind: d.Type().GroupKind(), Namespace: d.Namespace(), Name: d.Name()}
}

// Title names the object for people, as in "Fleet games/arena". It is "" for other documents.
func (d Document) Title() string { return d.Ref().String() }

// Locate returns the place to edit for the value at a path.
func (d Document) Locate(path fieldpath.Path) finding.Location {
	return d.Origin.Locate(d, path, ValuePart)[0]
}

// Place returns where the object is defined. Unlike Locate it traces no template, so it suits what is no finding.
func (d Document) Place() finding.Location { return d.Origin.Locate(d, nil, ObjectPart)[0] }

// IsUnclaimed reports whether the document can be read, and no source has given it a class yet.
func (d Document) IsUnclaimed() bool {
	return d.Class == Object || d.Class == Untyped || d.Class == Other
}

// IsStray reports whether it has content and is no object. A tool that applies all that it is given would refuse it.
func (d Document) IsStray() bool {
	return d.Class == Other && d.Value != ast.NullValue && !d.YAML.IsEmptyList
}

// As returns the document with the class that a source knows it to have, unless it cannot be read.
func (d Document) As(class Class) Document {
	if d.IsUnclaimed() {
		d.Class = class
	}

	return d
}

// Start is where the document begins in its file, or in the output of its template.
func (d Document) Start() finding.Location {
	return finding.Location{File: d.File, Position: d.YAML.Start()}
}

// Compare orders documents by file, and then as they stand in it.
func Compare(a, b Document) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Order, b.Order), finding.CompareLocations(a.Start(), b.Start()))
}

// Wrap puts the document's place before an error. It returns nil for nil.
func (d Document) Wrap(err error) error {
	if err == nil {
		return nil
	}

	return fmt.Errorf("%s:%d: %w", d.File, d.Start().Line, err)
}
