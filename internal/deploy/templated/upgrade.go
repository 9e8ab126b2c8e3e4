package templated

import (
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
)

// noteVersioned tells the rules which values of an output change with the release's version alone.
func noteVersioned(docs []document.Document, output valuetrace.Output) {
	if output.Upgraded == "" {
		return
	}

	upgraded := document.Read(output.File, []byte(output.Upgraded))

	for i := range min(len(docs), len(upgraded)) {
		if docs[i].Class == document.Object && upgraded[i].Class == document.Object {
			docs[i].Notes.Versioned = changed(fieldpath.Path{}, docs[i].Value, upgraded[i].Value)
		}
	}
}

// changed lists the scalars that both values have, and that differ.
func changed(path fieldpath.Path, before, after ast.Value) []fieldpath.Path {
	var paths []fieldpath.Path

	descend := func(step, child *ast.Term) {
		if other, err := after.Find(ast.Ref{step}); err == nil && child.Value.Compare(other) != 0 {
			paths = append(paths, changed(append(path[:len(path):len(path)], step), child.Value, other)...)
		}
	}

	switch value := before.(type) {
	case ast.Object:
		value.Foreach(descend)
	case *ast.Array:
		for i := range value.Len() {
			descend(ast.InternedTerm(i), value.Elem(i))
		}
	default:
		return []fieldpath.Path{path}
	}

	return paths
}
