package cluster

import (
	"cmp"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/fleetvet/fleetvet/internal/cluster/crd"
	"github.com/fleetvet/fleetvet/internal/cluster/neighbours"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// The kinds that say how the cluster treats other objects.
var (
	CRD       = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	Namespace = schema.GroupKind{Kind: "Namespace"}
	// These bound the resources of a namespace's Pods.
	LimitRange    = schema.GroupKind{Kind: "LimitRange"}
	ResourceQuota = schema.GroupKind{Kind: "ResourceQuota"}
)

// NameLabel is set on every Namespace by the API server.
const NameLabel = "kubernetes.io/metadata.name"

// learned lists the kinds that the target learns from the input, before any document is checked.
// A document that names one is parsed early and kept in memory, so they should be rare ones.
var learned = []schema.GroupKind{CRD, Namespace, LimitRange, ResourceQuota}

// LearnedKinds returns words of which each object that the target learns from the input has one: its kind, or the domain of its group.
func LearnedKinds() []string {
	names := make([]string, len(learned))
	for i, kind := range learned {
		names[i] = kind.Kind
	}

	return append(names, PolicyWords...)
}

// Object is one that the cluster holds, or will hold once the input is applied.
type Object struct {
	schema.GroupVersionKind
	Namespace, Name string
	Value           ast.Value

	neighbours.Place
	// At is where it starts.
	At finding.Location
	// IsIngredient says that a build takes it in, and may change it.
	IsIngredient bool
	// IsUnlisted says that the kustomization beside its file leaves it out, so it governs no build.
	IsUnlisted bool
	// Doubt says why a policy cannot rely on its content, or is "".
	Doubt string
}

// NewObject returns false for a document that is no object, or only a part of one.
func NewObject(doc document.Document) (Object, bool) {
	if doc.Class != document.Object || doc.Stage == document.Authored && doc.IsPartial() {
		return Object{}, false
	}

	var doubt string
	if slices.ContainsFunc(doc.Gaps, func(gap document.Gap) bool {
		return !gap.Path.HasPrefix(fieldpath.New("metadata")) && gap.Path.LastKey() != "message"
	}) {
		doubt = doc.Title() + " has values that the input does not hold"
	}

	return Object{
		GroupVersionKind: doc.Type(),
		Namespace:        doc.Namespace(), Name: doc.Name(), Value: doc.Value,
		At: doc.Start(), Place: neighbours.PlaceOf(doc), IsIngredient: doc.Stage == document.Ingredient,
		IsUnlisted: doc.Notes.Unlisted, Doubt: doubt,
	}, true
}

// IsLearned reports whether the target learns objects of this kind from the input.
func (o Object) IsLearned() bool {
	return slices.Contains(learned, o.GroupKind()) || IsPolicy(o.GroupKind())
}

// Objects is a set that never changes. The zero value is empty. Callers must not change the slices that it returns.
type Objects struct{ sorted []Object }

// With returns a set that has these objects too.
func (s Objects) With(more ...Object) Objects {
	all := slices.Concat(s.sorted, more)
	slices.SortStableFunc(all, func(a, b Object) int {
		return cmp.Or(compareIdentity(a, b), finding.CompareLocations(a.At, b.At), cmp.Compare(a.Scope, b.Scope))
	})

	return Objects{sorted: all}
}

// All returns the objects by group, kind, namespace and name.
func (s Objects) All() []Object { return s.sorted }

// OfKind returns the objects of a kind, in any version.
func (s Objects) OfKind(kind schema.GroupKind) []Object {
	return s.equalTo(Object{GroupVersionKind: kind.WithVersion("")}, compareKind)
}

// Named returns every copy of one object. The cluster may hold one, and each overlay may build another.
func (s Objects) Named(kind schema.GroupKind, namespace, name string) []Object {
	return s.equalTo(Object{GroupVersionKind: kind.WithVersion(""), Namespace: namespace, Name: name}, compareIdentity)
}

func (s Objects) equalTo(probe Object, compare func(a, b Object) int) []Object {
	start, _ := slices.BinarySearchFunc(s.sorted, probe, compare)

	end := start
	for end < len(s.sorted) && compare(s.sorted[end], probe) == 0 {
		end++
	}

	return s.sorted[start:end:end]
}

func compareKind(a, b Object) int {
	return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind))
}

func compareIdentity(a, b Object) int {
	return cmp.Or(compareKind(a, b), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

// With returns a target that knows these objects too.
func (t *Target) With(objects ...Object) *Target {
	next := *t
	next.Objects = t.Objects.With(objects...)
	next.Namespaces = indexNamespaces(next.Objects)

	var sources []crd.Source
	for _, object := range next.Objects.OfKind(CRD) {
		sources = append(sources, crd.Source{Value: object.Value, At: object.At, Place: object.Place})
	}

	next.Schemas = crd.NewSchemas(version.MajorMinor(uint(t.Kubernetes.Major), uint(t.Kubernetes.Minor)), sources, t.Catalog) //nolint:gosec // a version is not negative

	return &next
}
