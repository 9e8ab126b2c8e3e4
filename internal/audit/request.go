package audit

import (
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
func (a *auditor) creation(doc document.Document) *admissionv1.AdmissionRequest {
	kind := doc.Type()
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	object := terms.Without(ast.NewTerm(doc.Value), "metadata", "managedFields")

	// Agones writes a GameServer's ports and state into the object. By the resourceVersion, the rules know that its author did not.
	if kind.GroupKind() != gameServer {
		object = terms.Without(object, "metadata", "resourceVersion")

		if !a.takesStatus(kind) {
			object = terms.Without(object, "status")
		}
	}

	request := &admissionv1.AdmissionRequest{
		Operation: admissionv1.Create, Kind: metav1.GroupVersionKind(kind), Resource: metav1.GroupVersionResource(resource),
		Namespace: doc.Namespace(), Name: doc.Name(), Object: runtime.RawExtension{Raw: terms.JSON(object.Value)},
	}

	// A cluster does not record who created an object, so the owner reference has to be believed.
	if isAgonesOwned(doc) {
		request.UserInfo.Username = a.Config.Admission().Controller()
	}

	return request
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
