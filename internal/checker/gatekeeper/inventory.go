package gatekeeper

import (
	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"

	"github.com/fleetvet/fleetvet/internal/terms"
)

var noInventory = NewInventory(nil)

// NewInventory returns data.inventory.cluster[apiVersion][kind][name] and .namespace[namespace][apiVersion][kind][name].
// It keeps the last of two objects with one name.
func NewInventory(objects []*ast.Term) storage.Store {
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
