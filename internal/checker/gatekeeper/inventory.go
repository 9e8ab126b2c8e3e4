package gatekeeper

import (
	"cmp"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// inventory is what a cluster holds beside the object under review.
type inventory struct {
	// store has data.inventory.cluster[apiVersion][kind][name] and .namespace[namespace][apiVersion][kind][name].
	store      storage.Store
	namespaces map[string]*ast.Term
}

// newInventory keeps the last of two objects with one name.
func newInventory(objects []*ast.Term) *inventory {
	known, root := &inventory{namespaces: map[string]*ast.Term{}}, &branch{}

	for _, object := range objects {
		name := terms.Text(object, "metadata", "name")
		if groupKindOf(object) == namespaceKind && name != "" {
			known.namespaces[name] = object
		}

		place := []string{"inventory", "cluster"}
		if namespace := terms.Text(object, "metadata", "namespace"); namespace != "" {
			place = []string{"inventory", "namespace", namespace}
		}

		root.at(append(place, terms.Text(object, "apiVersion"), terms.Text(object, "kind"), name)).leaf = object
	}

	known.store = inmem.NewFromASTObject(terms.Object(root.term()))

	return known
}

// branch is a tree under construction. An ast.Object caches its hash, so it must be built from the leaves up.
type branch struct {
	children map[string]*branch
	leaf     *ast.Term
}

func (b *branch) at(keys []string) *branch {
	for _, key := range keys {
		if b.children == nil {
			b.children = map[string]*branch{}
		}

		if b.children[key] == nil {
			b.children[key] = &branch{}
		}

		b = b.children[key]
	}

	return b
}

func (b *branch) term() *ast.Term {
	if b.leaf != nil {
		return b.leaf
	}

	object := ast.NewObject()
	for key, child := range b.children {
		object.Insert(ast.StringTerm(key), child.term())
	}

	return ast.NewTerm(object)
}

// heldBy returns the objects that were given as the cluster's own.
func heldBy(target *cluster.Target) []*ast.Term {
	var held []*ast.Term

	for _, object := range target.Objects.All() {
		if object.Stored {
			held = append(held, ast.NewTerm(object.Value))
		}
	}

	return held
}

// inventoryFor returns what the objects of one scope see: the cluster, the loose files, and that scope.
// Two overlays are often two clusters, so one does not see the other. A loose file sees them all.
func inventoryFor(scope string, held []*ast.Term, subjects []checker.Subject) *inventory {
	const (
		elsewhere = iota
		loose
		own
	)

	nearness := func(subject checker.Subject) int {
		switch subject.Scope {
		case scope:
			return own
		case "":
			return loose
		default:
			return elsewhere
		}
	}

	// Namespaces are often made by a build of their own, so those are seen from everywhere.
	seen := slices.DeleteFunc(slices.Clone(subjects), func(subject checker.Subject) bool {
		return scope != "" && nearness(subject) == elsewhere && subject.Kind != namespaceKind.Kind
	})

	slices.SortFunc(seen, func(a, b checker.Subject) int {
		return cmp.Or(cmp.Compare(nearness(a), nearness(b)), cmp.Compare(a.Scope, b.Scope), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})

	objects := slices.Clone(held)
	for _, subject := range seen {
		objects = append(objects, subject.Values...)
	}

	return newInventory(objects)
}
