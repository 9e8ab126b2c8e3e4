// Package gitops is what Flux and Argo CD share: an object that deploys others, its cluster, and the paths that it names.
package gitops

import (
	"bytes"
	"context"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/deploy/kustomize"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Kind is one of Flux's or Argo CD's.
type Kind int

// The kinds. Those after Source deploy something.
const (
	Other Kind = iota
	Source
	Kustomization
	HelmRelease
	Application
	ApplicationSet
)

var kinds = map[schema.GroupKind]Kind{
	{Group: "source.toolkit.fluxcd.io", Kind: "GitRepository"}:    Source,
	{Group: "source.toolkit.fluxcd.io", Kind: "OCIRepository"}:    Source,
	{Group: "source.toolkit.fluxcd.io", Kind: "HelmRepository"}:   Source,
	{Group: "source.toolkit.fluxcd.io", Kind: "HelmChart"}:        Source,
	{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"}: Kustomization,
	{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}:        HelmRelease,
	{Group: "argoproj.io", Kind: "Application"}:                   Application,
	{Group: "argoproj.io", Kind: "ApplicationSet"}:                ApplicationSet,
}

// KindOf returns Other for any other document.
func KindOf(doc document.Document) Kind {
	if doc.Kind() == "Secret" && doc.Text("metadata", "labels", SecretType) == "cluster" {
		return Source
	}

	return kinds[doc.Ref().GroupKind]
}

// SecretType is the label by which Argo CD knows the Secrets that describe its clusters.
const SecretType = "argocd.argoproj.io/secret-type"

// IsDeclaration reports whether an object deploys something.
func IsDeclaration(doc document.Document) bool { return KindOf(doc) > Source }

// IsMentioned reports whether a text may hold one of these kinds, so that any other need not be parsed for them.
func IsMentioned(text []byte) bool {
	return bytes.Contains(text, []byte(".toolkit.fluxcd.io/v")) || bytes.Contains(text, []byte("argoproj.io/v")) ||
		bytes.Contains(text, []byte(SecretType))
}

// Checkout is what the declarations of one run share. It is safe for concurrent use.
type Checkout struct {
	Input   *deploy.Input
	Builder *kustomize.Builder
	Charts  helm.Renderer
	// Sources holds Flux's sources and Argo CD's clusters by name, as their files have them.
	Sources map[string][]document.Document
	// BuildOptions are those that any file gives to Argo CD's kustomize. Argo CD itself is often installed by other means.
	BuildOptions []string

	mutex        sync.Mutex
	repositories map[string]*Repository
	listings     map[string]Listing
}

// Declaration is a Flux or Argo CD object that deploys something.
type Declaration struct {
	Field
	*Checkout
	Cluster *Cluster
	// Anchor is the real path of a file in the repository that declares it.
	Anchor string
	// MayBePatched says that a parent which was not built may give it more variables.
	MayBePatched bool
	// HasParent says that another declaration's build produced it, so its variables have been replaced.
	HasParent bool
	// Lineage names it and those that have produced it, without what tells namesakes apart.
	Lineage []string
	// Namesake tells it from an earlier declaration of its cluster that has the same kind and name.
	Namesake string
}

// Scope names what it deploys.
func (d Declaration) Scope() string {
	if d.Cluster.Name == "." {
		return d.Doc.Title() + d.Namesake
	}

	return d.Doc.Title() + d.Namesake + " in " + d.Cluster.Name
}

// Gap returns the entry for something that a field of the declaration asks for, and that is not checked.
func (d Declaration) Gap(reason finding.Reason, at Field, format string, args ...any) finding.Unchecked {
	left := reason.At(at.Place(), "%s: %s", d.Doc.Title(), fmt.Sprintf(format, args...))
	left.At.Note, left.Object = "", d.Doc.Ref()

	return left
}

// LeftOut returns a node that is only counted.
func (d Declaration) LeftOut(kind deploy.Kind, reason finding.Reason, at Field, format string, args ...any) *deploy.Node {
	return &deploy.Node{Kind: kind, Render: func(context.Context, *cluster.Target) deploy.Output {
		return deploy.Output{Unchecked: []finding.Unchecked{d.Gap(reason, at, format, args...)}}
	}}
}

// Failed returns a node that the tool cannot deploy, because of one field.
func Failed(kind deploy.Kind, of document.FailureKind, at Field, format string, args ...any) *deploy.Node {
	return &deploy.Node{Kind: kind, Render: func(context.Context, *cluster.Target) deploy.Output {
		return deploy.Output{Documents: []document.Document{Failure(of, at, fmt.Sprintf(format, args...))}}
	}}
}

// Failure tells the rules that a field keeps a declaration from being deployed. If the field is filled in later, that is only counted.
func Failure(of document.FailureKind, at Field, reason string) document.Document {
	doc := Remark(at, document.Notes{Failure: &document.Failure{Of: of, Reason: reason, Path: at.Path}})
	if gap := at.Doc.GapAt(at.Path, document.ValuePart); gap != nil {
		return doc.WithUnknown(at.Doc.Count(*gap), nil)
	}

	return doc
}

// Remark returns a document without a value, whose findings are located in the document of a field.
func Remark(at Field, notes document.Notes) document.Document {
	doc := document.NewRemark(notes, "", at.Place())
	doc.Origin = pointing{at.Doc}

	return doc
}

// IsFile reports whether a name leads to an ordinary file.
func (c *Checkout) IsFile(name string) bool { return files.IsRegular(c.Input.Tree, name) }
