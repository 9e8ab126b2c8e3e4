package kustomize

import (
	"slices"
	"strconv"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// address is a path that still leads to its value after a patch has reordered a list.
type address struct {
	path fieldpath.Path
	// items holds, for each index in the path, the item that it stands for.
	items []*ast.Term
}

// mergeKeys are the fields that tell apart the items of Kubernetes' lists, the more telling first.
var mergeKeys = []string{"mountPath", "devicePath", "name", "containerPort", "port", "ip", "topologyKey"}

func newAddress(root *ast.Term, path fieldpath.Path) address {
	a := address{path: path, items: make([]*ast.Term, len(path))}

	for i := 0; i < len(path) && root != nil; i++ {
		root = path[i : i+1].In(root.Value)
		if _, isIndex := path.IndexAt(i); isIndex {
			a.items[i] = root
		}
	}

	return a
}

// in follows the address in another version of its object, as far as it goes. It returns the value only at the end.
func (a address) in(value *ast.Term) (fieldpath.Path, *ast.Term) { return a.below(0, value) }

// below follows the rest of the address in a value that stands at this depth.
func (a address) below(depth int, value *ast.Term) (fieldpath.Path, *ast.Term) {
	var path fieldpath.Path

	for i := depth; i < len(a.path) && value != nil; i++ {
		key := a.path[i]
		if index, isIndex := a.path.IndexAt(i); isIndex && a.items[i] != nil {
			key = ast.InternedTerm(indexOf(terms.Items(value), a.items[i], index))
		}

		if value = (fieldpath.Path{key}).In(value.Value); value == nil {
			break
		}

		path = append(path, key)
	}

	return path, value
}

// indexOf finds an item in another version of its list, or returns -1. It tries the same index first.
func indexOf(list []*ast.Term, item *ast.Term, index int) int {
	find := func(matches func(*ast.Term) bool) int {
		if index < len(list) && matches(list[index]) {
			return index
		}

		return slices.IndexFunc(list, matches)
	}

	if found := find(item.Equal); found >= 0 {
		return found
	}

	for _, key := range mergeKeys {
		if id := terms.At(item, key); id != nil {
			return find(func(other *ast.Term) bool { return id.Equal(terms.At(other, key)) })
		}
	}

	return index
}

// view tells apart the versions of an object by the value at the address or, without one, by how far the address goes.
func (a address) view(version object) string { return a.viewOf(version.value()) }

func (a address) viewOf(root *ast.Term) string {
	path, value := a.in(root)
	if value == nil {
		return "missing below " + strconv.Itoa(len(path))
	}

	return value.String()
}
