package cluster

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// Namespaces finds the Namespace, the LimitRanges and the ResourceQuotas that govern a document. The zero value has none.
//
// A repository holds several environments, which may each define a namespace of one name. A document takes the objects of
// its own deployment, or else the nearest by directory. The cluster's objects count where the input does not replace them.
type Namespaces struct{ index map[indexKey]*governors }

// indexKey says among which objects of one kind and namespace to look.
type indexKey struct {
	kind, namespace string
	among           among
	// name is that of the deployment, or the path of the file or directory.
	name string
}

type among int

const (
	stored among = iota
	ofDeployment
	looseUnder
	anyUnder
)

// governors are the objects under one key, each name once.
type governors struct {
	objects []Object
	// isAmbiguous says that two of one name differ, or that there are too many.
	isAmbiguous bool
}

// maxGovernors limits the objects of one kind that a document is held against, so that the time stays linear.
const maxGovernors = 32

func (g *governors) add(object Object) {
	switch i := slices.IndexFunc(g.objects, object.hasNameOf); {
	case i >= 0:
		g.isAmbiguous = g.isAmbiguous || !g.objects[i].policy().Equal(object.policy())
	case len(g.objects) == maxGovernors:
		g.isAmbiguous = true
	default:
		g.objects = append(g.objects, object)
	}
}

func (o Object) hasNameOf(other Object) bool { return o.Name == other.Name }

// policy returns the part of the object that decides on Pods.
func (o Object) policy() *ast.Term {
	whole := ast.NewTerm(o.Value)
	if o.GroupKind() != Namespace {
		return terms.At(whole, "spec")
	}

	enforced := ast.NewObject()

	for _, label := range []string{"pod-security.kubernetes.io/enforce", "pod-security.kubernetes.io/enforce-version"} {
		if value := terms.At(whole, "metadata", "labels", label); value != nil {
			enforced.Insert(ast.InternedTerm(label), value)
		}
	}

	return ast.NewTerm(enforced)
}

func indexNamespaces(objects Objects) Namespaces {
	index := map[indexKey]*governors{}

	for _, object := range slices.Concat(objects.OfKind(Namespace), objects.OfKind(LimitRange), objects.OfKind(ResourceQuota)) {
		if object.IsIngredient {
			continue
		}

		for _, key := range keysOf(object) {
			if index[key] == nil {
				index[key] = &governors{}
			}

			index[key].add(object)
		}
	}

	return Namespaces{index: index}
}

// keysOf returns the keys under which an object is found.
func keysOf(object Object) []indexKey {
	namespace := object.Namespace
	if object.GroupKind() == Namespace {
		namespace = object.Name
	}

	key := func(among among, name string) indexKey { return indexKey{object.Kind, namespace, among, name} }

	switch {
	case object.Stored:
		return []indexKey{key(stored, "")}
	case namespace == "" && object.Scope != "":
		return []indexKey{key(ofDeployment, object.Scope)}
	case namespace == "":
		return []indexKey{key(looseUnder, object.At.File), key(looseUnder, filepath.Dir(object.At.File))}
	}

	var keys []indexKey

	if object.Scope != "" {
		keys = append(keys, key(ofDeployment, cmp.Or(object.Cluster, object.Scope)))
	}

	for _, path := range ancestors(object.At.File) {
		if keys = append(keys, key(anyUnder, path)); object.Scope == "" && !object.IsUnlisted {
			keys = append(keys, key(looseUnder, path))
		}
	}

	return keys
}

// ancestors returns the file, each directory above it, and "".
func ancestors(file string) []string {
	return slices.Concat([]string{file}, files.Above(file), []string{""})
}

// IsEmpty reports whether no namespace has any such object.
func (n Namespaces) IsEmpty() bool { return len(n.index) == 0 }

// Governing returns the objects of one kind that govern the document. It returns false if the input leaves open which those are.
func (n Namespaces) Governing(kind schema.GroupKind, doc document.Document) ([]Object, bool) {
	namespace := doc.Namespace()

	var found governors

	for _, key := range keysFor(kind.Kind, namespace, doc) {
		if nearest := n.index[key]; nearest != nil {
			found = *nearest

			break
		}
	}

	// Of an object without a namespace, nothing says where it will be applied.
	if held := n.index[indexKey{kind.Kind, namespace, stored, ""}]; held != nil && namespace != "" {
		kept := slices.DeleteFunc(slices.Clone(held.objects), func(object Object) bool { return slices.ContainsFunc(found.objects, object.hasNameOf) })
		found = governors{objects: slices.Concat(found.objects, kept), isAmbiguous: found.isAmbiguous || held.isAmbiguous && len(kept) > 0}
	}

	return found.objects, !found.isAmbiguous
}

// keysFor returns the keys under which a document looks, the nearest first.
// Objects without a namespace share one only if they are applied together.
func keysFor(kind, namespace string, doc document.Document) []indexKey {
	key := func(among among, name string) indexKey { return indexKey{kind, namespace, among, name} }
	scope := doc.Origin.Scope()

	switch {
	case namespace == "" && scope != "":
		return []indexKey{key(ofDeployment, scope)}
	case namespace == "":
		return []indexKey{key(looseUnder, doc.File), key(looseUnder, filepath.Dir(doc.File))}
	}

	var keys []indexKey

	visible := anyUnder
	if scope != "" {
		keys, visible = append(keys, key(ofDeployment, cmp.Or(doc.Cluster, scope))), looseUnder
	}

	for _, path := range ancestors(doc.File) {
		keys = append(keys, key(visible, path))
	}

	return keys
}
