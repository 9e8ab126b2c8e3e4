package kudo

import (
	"cmp"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
)

const instanceNamespace = "default"

// instance is the Instance that a package is rendered for.
type instance struct{ Name, Operator string }

func (r *renderer) instance() instance {
	name := cmp.Or(r.operator.Name, "operator")

	return instance{Name: name + "-instance", Operator: name}
}

// enhance gives an object the labels that KUDO sets before it applies it, and notes what KUDO overwrites.
// The annotations that it adds are left out, since nothing can depend on them.
func (i instance) enhance(doc document.Document) document.Document {
	if doc.Class != document.Object {
		return doc
	}

	if namespace := doc.Namespace(); namespace != "" && namespace != instanceNamespace {
		doc.Notes.Overwritten = append(doc.Notes.Overwritten, fieldpath.New("metadata", "namespace"))
	}

	root := ast.NewTerm(doc.Value).Copy()

	for _, path := range labelPaths(doc) {
		labels := mapAt(root.Value, path)
		if labels == nil {
			continue
		}

		for _, label := range [][2]string{{"heritage", "kudo"}, {"kudo.dev/instance", i.Name}, {"kudo.dev/operator", i.Operator}} {
			key, value := ast.StringTerm(label[0]), ast.StringTerm(label[1])

			switch written := labels.Get(key); {
			case written == nil:
				labels.Insert(key, value)
			case written.Equal(value):
			case isText(written):
				labels.Insert(key, value)

				doc.Notes.Overwritten = append(doc.Notes.Overwritten, path.Key(label[0]))
			}
		}
	}

	// Copying again renews the hashes of the maps above those that changed.
	doc.Value = root.Copy().Value

	return doc
}

func isText(term *ast.Term) bool {
	_, ok := term.Value.(ast.String)

	return ok
}

// labelPaths returns the maps of labels that KUDO adds to. A Fleet's template is not among them.
func labelPaths(doc document.Document) []fieldpath.Path {
	owners := []fieldpath.Path{nil}

	switch doc.Kind() {
	case "Deployment", "ReplicaSet", "ReplicationController", "DaemonSet", "Job":
		owners = append(owners, fieldpath.New("spec", "template"))
	case "CronJob":
		owners = append(owners, fieldpath.New("spec", "jobTemplate", "spec", "template"))
	case "StatefulSet":
		owners = append(owners, fieldpath.New("spec", "template"))

		claims := fieldpath.New("spec", "volumeClaimTemplates")
		value, _ := doc.Value.Find(ast.Ref(claims))

		if list, ok := value.(*ast.Array); ok {
			for index := range list.Len() {
				owners = append(owners, claims.Index(index))
			}
		}
	}

	var paths []fieldpath.Path

	for _, owner := range owners {
		if _, err := doc.Value.Find(ast.Ref(owner)); err == nil {
			paths = append(paths, slices.Concat(owner, fieldpath.New("metadata", "labels")))
		}
	}

	return paths
}

// mapAt returns the map at a path, and makes those on the way that are missing. It returns nil if something else is there.
func mapAt(value ast.Value, path fieldpath.Path) ast.Object {
	for _, step := range path {
		if object, ok := value.(ast.Object); ok && (object.Get(step) == nil || object.Get(step).Value == ast.NullValue) {
			object.Insert(step, ast.ObjectTerm())
		}

		var err error
		if value, err = value.Find(ast.Ref{step}); err != nil {
			return nil
		}
	}

	object, _ := value.(ast.Object)

	return object
}
