package admission

import (
	"context"
	"slices"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/terms"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

var gameServer = schema.GroupKind{Group: "agones.dev", Kind: "GameServer"}

// ReviewStored returns the verdict that a stored object would get if it were created again.
func (r *Reviewer) ReviewStored(ctx context.Context, stored document.Document) (Verdict, error) {
	resource, _ := meta.UnsafeGuessKindToResource(stored.Type())
	request := &admissionv1.AdmissionRequest{
		Operation: admissionv1.Create, Kind: metav1.GroupVersionKind(stored.Type()), Resource: metav1.GroupVersionResource(resource),
		Namespace: stored.Namespace(), Name: stored.Name(),
	}

	// A cluster does not record who created an object, so the owner reference has to be believed.
	if IsAgonesOwned(stored) {
		request.UserInfo.Username = r.admission.Controller()
	}

	object, err := r.asCreated(stored)
	if err != nil {
		return Verdict{}, err
	}

	return r.review(ctx, request, object, &sync.WaitGroup{})
}

// asCreated returns the object as an API server would send it.
func (r *Reviewer) asCreated(stored document.Document) (document.Document, error) {
	object := terms.Without(ast.NewTerm(stored.Value), "metadata", "managedFields")

	// Agones writes a GameServer's ports and state into the object. By the resourceVersion, the rules know that its author did not.
	if kind := stored.Type(); kind.GroupKind() != gameServer {
		object = terms.Without(object, "metadata", "resourceVersion")

		if !r.takesStatus(kind) {
			object = terms.Without(object, "status")
		}
	}

	// The webhook judges an object's size, and the spelling of its values, by the request's JSON. Few objects need that.
	if notes := stored.Notes; notes.Large || notes.Respelled != nil || notes.Printed != nil {
		return readObject(terms.JSON(object.Value))
	}

	parsed := yamlread.Blank(0)
	parsed.Value = object.Value

	return admitted(parsed), nil
}

// takesStatus reports whether a known CRD has no status subresource. Otherwise a creation drops the status before any webhook.
func (r *Reviewer) takesStatus(kind schema.GroupVersionKind) bool {
	return slices.ContainsFunc(r.target.Objects.OfKind(cluster.CRD), func(definition cluster.Object) bool {
		spec := terms.At(ast.NewTerm(definition.Value), "spec")

		return terms.Text(spec, "group") == kind.Group && terms.Text(spec, "names", "kind") == kind.Kind &&
			slices.ContainsFunc(terms.Items(spec, "versions"), func(version *ast.Term) bool {
				return terms.Text(version, "name") == kind.Version && terms.At(version, "subresources", "status") == nil
			})
	})
}

// IsAgonesOwned reports whether the object's controller is one of Agones' kinds.
func IsAgonesOwned(doc document.Document) bool {
	return slices.ContainsFunc(controllersOf(doc), func(kind schema.GroupKind) bool { return kind.Group == gameServer.Group })
}
