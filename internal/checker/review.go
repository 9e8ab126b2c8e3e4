package checker

import (
	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// Review is one object as admission control is shown it.
type Review struct {
	Document document.Document
	// Request has neither of the objects, which would lose digits on their way through it.
	Request admissionv1.AdmissionRequest
	// Old is the object that an update replaces, and Namespace the one that the object is in. Either may be nil.
	Old, Namespace *ast.Term
	// IsUnplaced says that the object gets a namespace only when it is applied, and HasUnknownScope that it may need none.
	IsUnplaced, HasUnknownScope bool
	// IsAnonymous says that the object comes from a file or from storage, so that nobody knows who sends it.
	IsAnonymous bool
	// LacksDefaults says that the schema of its kind is not known.
	LacksDefaults bool

	// Params returns the objects of a kind in the object's cluster, and Inventory has them as Gatekeeper stores them.
	Params    func(schema.GroupKind) []cluster.Object
	Inventory func() storage.Store
}

// NewReview gives an object from a file no operation and no user, as gator does.
func NewReview(request Request) Review {
	doc := request.Document
	r := Review{Document: doc, IsAnonymous: request.Admission == nil, Request: admissionv1.AdmissionRequest{
		Kind: metav1.GroupVersionKind(doc.Type()), Name: doc.Name(), Namespace: doc.Namespace(),
	}}

	if request.Admission != nil {
		r.Request = *request.Admission
		r.Request.Object, r.Request.OldObject = runtime.RawExtension{}, runtime.RawExtension{}

		if request.Old != nil && request.Old() != nil {
			r.Old = ast.NewTerm(request.Old().Value)
		}
	}

	return r
}

// Object returns the document's value.
func (r Review) Object() *ast.Term { return ast.NewTerm(r.Document.Value) }

// IsNamespace reports whether the object is a Namespace.
func (r Review) IsNamespace() bool { return r.Document.Type().GroupKind() == cluster.Namespace }

// NamespaceName is "" for a Namespace, and for an object that names none.
func (r Review) NamespaceName() string {
	switch name := r.Document.Namespace(); {
	case r.IsNamespace():
		return ""
	case name != "":
		return name
	default:
		return r.Request.Namespace
	}
}

// SelectsNamespace applies a selector to the Namespace of a name, which may be nil. It is then
// known by its name alone, and isCertain is false if the answer depends on its other labels.
func SelectsNamespace(selector labels.Selector, name string, namespace *ast.Term) (isSelected, isCertain bool) {
	set := labels.Set{}
	if namespace != nil {
		set = terms.Labels(namespace.Value)
	}

	set[cluster.NameLabel], isCertain = name, true
	requirements, _ := selector.Requirements()

	for _, one := range requirements {
		if namespace == nil && one.Key() != cluster.NameLabel {
			isCertain = false
		} else if !one.Matches(set) {
			return false, true
		}
	}

	return true, isCertain
}

// NeedsNamespace reports whether the name of a namespace is not enough for a selector.
func NeedsNamespace(selector labels.Selector) bool {
	requirements, _ := selector.Requirements()

	for _, one := range requirements {
		if one.Key() != cluster.NameLabel {
			return true
		}
	}

	return false
}
