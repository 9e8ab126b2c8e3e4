package cluster

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/cluster/neighbours"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// Namespaces finds the Namespace, the LimitRanges and the ResourceQuotas that govern a document. The zero value has none.
//
// A repository holds several environments, which may each define a namespace of one name. A document takes the objects of
// its own build, then of its cluster, or else the nearest by directory. The cluster's objects count where the input does not replace them.
type Namespaces struct {
	index neighbours.Index[governed, Object]
}

// governed is what a Namespace, a LimitRange or a ResourceQuota is filed under.
type governed struct{ kind, namespace string }

// maxGovernors limits the objects of one kind that a document is held against, so that the time stays linear.
const maxGovernors = 32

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
	index := neighbours.Index[governed, Object]{}

	for _, object := range slices.Concat(objects.OfKind(Namespace), objects.OfKind(LimitRange), objects.OfKind(ResourceQuota)) {
		key, rings := governed{object.Kind, object.Namespace}, object.Rings()
		if object.GroupKind() == Namespace {
			key.namespace = object.Name
		}

		switch {
		case object.IsIngredient:
			continue
		case object.Stored:
		case key.namespace == "":
			rings = appliedWith(object.Place)
		case object.Scope == "" && !object.IsUnlisted:
			rings = slices.Concat(rings, object.Directories(neighbours.Input), object.Directories(neighbours.Loose))
		default:
			rings = append(rings, object.Directories(neighbours.Input)...)
		}

		index.Add(key, object, rings, func(known []Object) bool {
			return len(known) > maxGovernors ||
				slices.ContainsFunc(known, func(other Object) bool { return object.hasNameOf(other) && object.policy().Equal(other.policy()) })
		})
	}

	return Namespaces{index: index}
}

// appliedWith returns the rings in which objects without a namespace get the same one: a build, a file or a directory.
func appliedWith(place neighbours.Place) []neighbours.Ring {
	if place.Scope != "" {
		return []neighbours.Ring{place.InScope()}
	}

	return place.Directories(neighbours.Loose)[:2]
}

// IsEmpty reports whether no namespace has any such object.
func (n Namespaces) IsEmpty() bool { return len(n.index) == 0 }

// Governing returns the objects of one kind that govern the document. It returns false if the input leaves open which those are.
func (n Namespaces) Governing(kind schema.GroupKind, doc document.Document) (found []Object, isCertain bool) {
	key, from := governed{kind.Kind, doc.Namespace()}, neighbours.PlaceOf(doc)

	var lookups [][]neighbours.Ring

	switch {
	case key.namespace == "":
		lookups = [][]neighbours.Ring{appliedWith(from)}
	case from.Scope == "":
		lookups = [][]neighbours.Ring{from.Directories(neighbours.Input), {neighbours.Stored}}
	default:
		lookups = [][]neighbours.Ring{{from.InScope()}, slices.Insert(from.Directories(neighbours.Loose), 0, from.InDeployment()), {neighbours.Stored}}
	}

	// Each lookup adds the names that those before it lack.
	for _, rings := range lookups {
		objects, nearer := n.index.Nearest(key, rings...), found

		for _, object := range objects {
			switch {
			case slices.ContainsFunc(nearer, object.hasNameOf):
			case len(objects) > maxGovernors, slices.ContainsFunc(found, object.hasNameOf):
				return nil, false
			default:
				found = append(found, object)
			}
		}
	}

	return found, true
}
