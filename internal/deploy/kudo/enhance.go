package kudo

import (
	"cmp"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

const instanceNamespace = "default"

// initializers was a field until Kubernetes 1.16. KUDO's own decoder drops it, so packages that carry it still work.
var initializers = []fieldpath.Path{fieldpath.New("metadata", "initializers"), fieldpath.New("spec", "template", "metadata", "initializers")}

// instance is the Instance that a package is rendered for.
type instance struct{ Name, Operator, KubernetesVersion string }

func (r *renderer) instance() instance {
	name := cmp.Or(r.operator.Name, "operator")

	return instance{Name: name + "-instance", Operator: name, KubernetesVersion: r.operator.KubernetesVersion}
}

// enhance gives an object the labels that KUDO sets before it applies it, and notes what KUDO overwrites.
// The annotations that it adds are left out, since nothing can depend on them.
func (i instance) enhance(doc document.Document) document.Document {
	doc.Notes.Applied.Tool, doc.Notes.InSteps, doc.Notes.WrittenFor = document.Kudo, true, i.KubernetesVersion
	if doc.Class != document.Object {
		return doc
	}

	if namespace := doc.Namespace(); namespace != "" && namespace != instanceNamespace {
		doc.Notes.Overwritten = append(doc.Notes.Overwritten, fieldpath.New("metadata", "namespace"))
	}

	for _, path := range labelPaths(doc) {
		for _, label := range [][2]string{{"heritage", "kudo"}, {"kudo.dev/instance", i.Name}, {"kudo.dev/operator", i.Operator}} {
			at, value := path.Key(label[0]), ast.StringTerm(label[1])

			if written := at.In(doc.Value); written != nil {
				// A label that is no text stays, for the rules to refuse.
				if _, isText := written.Value.(ast.String); !isText || written.Equal(value) {
					continue
				}

				doc.Notes.Overwritten = append(doc.Notes.Overwritten, at)
			}

			doc.Value = terms.With(ast.NewTerm(doc.Value), at, value).Value
		}
	}

	return doc.WithMoot(initializers...)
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
		for index := range terms.Items(claims.In(doc.Value)) {
			owners = append(owners, claims.Index(index))
		}
	}

	var paths []fieldpath.Path

	for _, owner := range owners {
		metadata, labels := owner.Key("metadata"), owner.Key("metadata").Key("labels")
		if owner.In(doc.Value) != nil && mayBeMap(owner.In(doc.Value)) && mayBeMap(metadata.In(doc.Value)) && mayBeMap(labels.In(doc.Value)) {
			paths = append(paths, labels)
		}
	}

	return paths
}

func mayBeMap(term *ast.Term) bool {
	return terms.IsAbsent(term) || ast.ValueName(term.Value) == "object"
}
