package audit

import (
	"encoding/json"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/terms"
)

var gameServer = schema.GroupKind{Group: "agones.dev", Kind: "GameServer"}

// creation returns the request that an API server would send if the object were created again.
func (a *auditor) creation(doc document.Document) (*admissionv1.AdmissionRequest, error) {
	kind := kindOf(doc)
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	object := without(ast.NewTerm(doc.Value), "managedFields", "metadata")

	// Agones writes a GameServer's ports and state into the object. By the resourceVersion, the rules know that its author did not.
	if kind.GroupKind() != gameServer {
		object = without(object, "resourceVersion", "metadata")

		if !a.takesStatus(kind) {
			object = without(object, "status")
		}
	}

	raw, err := encode(object)
	request := &admissionv1.AdmissionRequest{
		Operation: admissionv1.Create, Kind: metav1.GroupVersionKind(kind), Resource: metav1.GroupVersionResource(resource),
		Namespace: doc.Text("metadata", "namespace"), Name: doc.Text("metadata", "name"), Object: runtime.RawExtension{Raw: raw},
	}

	// A cluster does not record who created an object, so the owner reference has to be believed.
	if isAgonesOwned(doc) {
		request.UserInfo.Username = a.Config.Admission().Controller()
	}

	return request, err
}

// takesStatus reports whether a known CRD has no status subresource. Otherwise a creation drops the status before any webhook.
func (a *auditor) takesStatus(kind schema.GroupVersionKind) bool {
	return slices.ContainsFunc(a.target.Objects.OfKind(cluster.CRD), func(definition cluster.Object) bool {
		spec := terms.At(ast.NewTerm(definition.Value), "spec")

		return terms.Text(spec, "group") == kind.Group && terms.Text(spec, "names", "kind") == kind.Kind &&
			slices.ContainsFunc(terms.Items(spec, "versions"), func(version *ast.Term) bool {
				return terms.Text(version, "name") == kind.Version && terms.At(version, "subresources", "status") == nil
			})
	})
}

func isAgonesOwned(doc document.Document) bool {
	return slices.ContainsFunc(terms.Items(ast.NewTerm(doc.Value), "metadata", "ownerReferences"), func(owner *ast.Term) bool {
		return terms.IsTrue(owner, "controller") && schema.FromAPIVersionAndKind(terms.Text(owner, "apiVersion"), "").Group == gameServer.Group
	})
}

func kindOf(doc document.Document) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(doc.Text("apiVersion"), doc.Text("kind"))
}

// without returns a copy that lacks a key of the map under the parents. The rest is shared.
func without(term *ast.Term, key string, parents ...string) *ast.Term {
	return replaced(term, append(slices.Clip(parents), key), nil)
}

// replaced returns a copy with another value under a chain of keys, or with none for nil. It adds no key.
func replaced(term *ast.Term, keys []string, value *ast.Term) *ast.Term {
	if len(keys) == 0 {
		return value
	}

	child := terms.At(term, keys[0])
	if child == nil {
		return term
	}

	object := terms.Object(term).Diff(ast.NewObject(ast.InternedItem(keys[0], "")))
	if child = replaced(child, keys[1:], value); child != nil {
		object.Insert(ast.InternedTerm(keys[0]), child)
	}

	return ast.NewTerm(object)
}

// encode keeps every digit of a number.
func encode(term *ast.Term) ([]byte, error) {
	value, err := ast.JSON(term.Value)
	if err != nil {
		return nil, err
	}

	return json.Marshal(value)
}
