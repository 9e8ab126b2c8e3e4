package admission

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/exemption"
	"github.com/fleetvet/fleetvet/internal/terms"
)

func (r *Reviewer) exempts(request *admissionv1.AdmissionRequest, object exemption.Object) bool {
	return slices.ContainsFunc(r.exemptions, func(one exemption.Exemption) bool { return one.Holds(request, object) })
}

// forExemptions returns what the exemptions ask about the object.
func (s *Subject) forExemptions() exemption.Object {
	return exemption.Object{Kind: s.Kind, Terminating: s.object.Text("metadata", "deletionTimestamp") != "", Controllers: controllersOf(s.object)}
}

func controllersOf(doc document.Document) (kinds []schema.GroupKind) {
	for _, owner := range terms.Items(ast.NewTerm(doc.Value), "metadata", "ownerReferences") {
		if terms.IsTrue(owner, "controller") {
			kinds = append(kinds, schema.FromAPIVersionAndKind(terms.Text(owner, "apiVersion"), terms.Text(owner, "kind")).GroupKind())
		}
	}

	return kinds
}

// selectsNamespace applies the namespaceSelector as far as the Namespace is known. A review does not carry
// its labels, but the API server applies the same selector before it sends one.
func (r *Reviewer) selectsNamespace(name string) bool {
	requirements := r.admission.NamespaceRequirements()
	if name == "" || len(requirements) == 0 {
		return true
	}

	set, known := labels.Set{}, r.target.Objects.Named(cluster.Namespace, "", name)
	if len(known) > 0 {
		set = terms.Labels(known[0].Value)
	}

	set[corev1.LabelMetadataName] = name

	return !slices.ContainsFunc(requirements, func(one labels.Requirement) bool {
		return (len(known) > 0 || one.Key() == corev1.LabelMetadataName) && !one.Matches(set)
	})
}
