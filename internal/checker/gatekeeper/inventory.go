package gatekeeper

import (
	"cmp"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/cluster/neighbours"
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
	return &inventory{store: storeOf(objects), namespaces: namespacesOf(objects)}
}

func namespacesOf(objects []*ast.Term) map[string]*ast.Term {
	namespaces := map[string]*ast.Term{}

	for _, object := range objects {
		if name := terms.Text(object, "metadata", "name"); name != "" && groupKindOf(object) == cluster.Namespace {
			namespaces[name] = object
		}
	}

	return namespaces
}

func storeOf(objects []*ast.Term) storage.Store {
	// An ast.Object caches its hash, so the tree is built of maps first.
	root := map[string]any{}

	for _, object := range objects {
		place, branch := []string{"inventory", "cluster"}, root
		if namespace := terms.Text(object, "metadata", "namespace"); namespace != "" {
			place = []string{"inventory", "namespace", namespace}
		}

		for _, key := range append(place, terms.Text(object, "apiVersion"), terms.Text(object, "kind")) {
			if branch[key] == nil {
				branch[key] = map[string]any{}
			}

			branch, _ = branch[key].(map[string]any)
		}

		branch[terms.Text(object, "metadata", "name")] = object.Value
	}

	return inmem.NewFromASTObject(terms.Object(ast.NewTerm(ast.MustInterfaceToValue(root))))
}

// inventories returns what each of the waiting subjects sees: the cluster's objects, the loose files, and its own deployment.
// Namespaces are often made by a build of their own, so those are seen from everywhere. A loose file sees everything.
func inventories(target *cluster.Target, subjects, waiting []checker.Subject) []*inventory {
	const namespaces, others = true, false

	index := neighbours.Index[bool, *ast.Term]{}

	for _, object := range target.Objects.All() {
		if object.Stored {
			index.Add(object.GroupKind() == cluster.Namespace, ast.NewTerm(object.Value), object.Rings(), nil)
		}
	}

	for _, subject := range slices.SortedFunc(slices.Values(subjects), func(a, b checker.Subject) int {
		return cmp.Or(cmp.Compare(a.Scope, b.Scope), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	}) {
		for _, value := range subject.Values {
			index.Add(groupKindOf(value) == cluster.Namespace, value, subject.Place().Rings(), nil)
		}
	}

	// The widest ring comes first, since the last object of a name is kept.
	seen := func(key bool, widest neighbours.Ring, own ...neighbours.Ring) (objects []*ast.Term) {
		for _, ring := range append([]neighbours.Ring{neighbours.Stored, widest, neighbours.Loose}, own...) {
			objects = append(objects, index.Nearest(key, ring)...)
		}

		return objects
	}

	all, stores, byScope := make([]*inventory, len(waiting)), map[string]storage.Store{}, map[neighbours.Place]*inventory{}

	for i, subject := range waiting {
		from := neighbours.Place{Cluster: subject.Cluster, Scope: subject.Scope}

		widest := from.InDeployment()
		if widest == neighbours.Loose {
			widest = neighbours.Input
		}

		if stores[from.Deployment()] == nil {
			stores[from.Deployment()] = storeOf(append(seen(namespaces, neighbours.Input, from.InDeployment()), seen(others, widest, from.InDeployment())...))
		}

		if byScope[from] == nil {
			byScope[from] = &inventory{store: stores[from.Deployment()], namespaces: namespacesOf(seen(namespaces, neighbours.Input, from.InDeployment(), from.InScope()))}
		}

		all[i] = byScope[from]
	}

	return all
}
