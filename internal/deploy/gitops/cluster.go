package gitops

import (
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Cluster is what one installation of Flux or Argo CD manages. The directory of its root declarations stands for it.
// It holds the objects that declarations refer to, and must not learn any while a node renders.
type Cluster struct {
	Dir, Name string

	// Variables holds, as keys, the names that its Flux Kustomizations set. Only a deferred node may read it.
	Variables sync.Map

	objects map[finding.Ref]document.Document
}

// FluxController is the name of the Deployment whose version and flags decide how Flux substitutes variables.
const FluxController = "kustomize-controller"

// IsReferent reports whether a declaration may refer to the object, or depends on it.
func IsReferent(doc document.Document) bool {
	return KindOf(doc) == Source || doc.Text("apiVersion") == "v1" && (doc.Kind() == "ConfigMap" || doc.Kind() == "Secret") ||
		doc.Kind() == "Deployment" && doc.Name() == FluxController || doc.Kind() == "FluxInstance"
}

// Ref names an object as a declaration does, without its group.
func Ref(kind, namespace, name string) finding.Ref {
	return finding.Ref{GroupKind: schema.GroupKind{Kind: kind}, Namespace: namespace, Name: name}
}

// Learn records objects. A later one replaces an earlier, as a substituted object replaces the built one.
func (c *Cluster) Learn(docs ...document.Document) {
	if c.objects == nil {
		c.objects = map[finding.Ref]document.Document{}
	}

	for _, doc := range docs {
		if IsReferent(doc) {
			c.objects[Ref(doc.Kind(), doc.Namespace(), doc.Name())] = doc
		}
	}
}

// Find returns an object. One without a namespace may be applied to any.
func (c *Cluster) Find(ref finding.Ref) (Field, bool) {
	doc, isFound := c.objects[ref]
	if ref.Namespace = ""; !isFound {
		doc, isFound = c.objects[ref]
	}

	return FieldOf(doc), isFound
}

// IsClusterScoped reports whether an object is of a built-in kind that has no namespace.
func IsClusterScoped(doc document.Document) bool {
	return openapi.IsCertainlyClusterScoped(kyaml.TypeMeta{APIVersion: doc.Text("apiVersion"), Kind: doc.Kind()})
}

// Apply returns a document as it is applied to a cluster, with a default namespace.
func Apply(doc document.Document, cluster string, namespace Field) document.Document {
	// A custom resource's scope is not known here. The API server drops the namespace of one that has none.
	own := FieldOf(doc).At("metadata", "namespace")

	if doc.Class == document.Object && !IsClusterScoped(doc) && namespace.Text() != "" && doc.Name()+doc.Text("metadata", "generateName") != "" && (!own.Exists() || own.IsText() && own.Text() == "") {
		doc = Assign(doc, own.Path, namespace)
	}

	doc.Cluster = cluster

	return doc
}
