package cel

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// match is a policy's matchConstraints or a binding's matchResources.
// The library's matcher for both asks a cluster for a Namespace that it lacks, where we must say that we cannot tell.
type match struct {
	registrationv1.MatchResources
	objects, namespaces labels.Selector
}

func newMatch(doc document.Document, key string, resources *registrationv1.MatchResources) (m *match, err error) {
	m = &match{MatchResources: *cmp.Or(resources, &registrationv1.MatchResources{})}

	// A missing selector matches everything, whereas apimachinery's nil selector matches nothing.
	if m.objects, err = metav1.LabelSelectorAsSelector(cmp.Or(m.ObjectSelector, &metav1.LabelSelector{})); err == nil {
		m.namespaces, err = metav1.LabelSelectorAsSelector(cmp.Or(m.NamespaceSelector, &metav1.LabelSelector{}))
	}

	if err != nil {
		return nil, checker.ErrorAt(doc, specPath.Key(key), fmt.Errorf("invalid selector: %w", err))
	}

	return m, nil
}

// lists reports whether a rule names the request. With anyVersion, the API server would have to convert the object for it.
func lists(all []registrationv1.NamedRuleWithOperations, in *Input, anyVersion bool) bool {
	return slices.ContainsFunc(all, func(named registrationv1.NamedRuleWithOperations) bool {
		if anyVersion {
			named.APIVersions = []string{"*"}
		}

		return (&rules.Matcher{Rule: named.RuleWithOperations, Attr: in.attributes}).Matches() &&
			(len(named.ResourceNames) == 0 || slices.Contains(named.ResourceNames, in.Request.Name))
	})
}

func (m *match) coversResource(in *Input) bool {
	isEquivalent := m.MatchPolicy == nil || *m.MatchPolicy == registrationv1.Equivalent

	return !lists(m.ExcludeResourceRules, in, isEquivalent) && (len(m.ResourceRules) == 0 || lists(m.ResourceRules, in, isEquivalent))
}

// Names reports whether the policy has a rule that may be for a resource.
func (b *Binding) Names(resource metav1.GroupVersionResource) bool {
	return slices.ContainsFunc(b.MatchConstraints.ResourceRules, func(rule registrationv1.NamedRuleWithOperations) bool {
		return slices.ContainsFunc(rule.Resources, func(name string) bool {
			return strings.HasPrefix(name, "*") || strings.HasPrefix(name, resource.Resource)
		})
	})
}

// covers reports whether the rules match the request. No policy applies to admission policies or their bindings.
func (b *Binding) covers(in *Input) bool {
	return b.matches[0].coversResource(in) && b.matches[1].coversResource(in) &&
		(in.Request.Kind.Group != registrationv1.GroupName || !strings.Contains(in.Request.Kind.Kind, "AdmissionPolicy"))
}

// selects reports whether the binding may apply to the object. The doubt says why that is not certain, or is "".
func (b *Binding) selects(in *Input) (isMatch bool, doubt string) {
	if !b.covers(in) {
		return false, ""
	}

	name, namespace := in.NamespaceName(), in.Namespace
	if in.IsNamespace() {
		name, namespace = in.Document.Name(), in.Object()
	}

	for _, m := range b.matches {
		if !m.objects.Empty() && !m.objects.Matches(terms.Labels(in.Document.Value)) && (in.Old == nil || !m.objects.Matches(terms.Labels(in.Old.Value))) {
			return false, ""
		}

		switch isSelected, isCertain := checker.SelectsNamespace(m.namespaces, name, namespace); {
		case name == "":
		case in.IsUnplaced && (!isSelected || !isCertain):
			doubt = "the object names no namespace, and the namespaceSelector depends on it"
		case !isSelected:
			return false, ""
		case !isCertain:
			doubt = "missing Namespace " + name + ", whose labels the namespaceSelector needs"
		}

		if len(m.ResourceRules) > 0 && !lists(m.ResourceRules, in, false) {
			doubt = "it is written for another version of the kind, to which only the API server can convert it"
		}
	}

	return true, doubt
}

// InDefaultNamespace places an object that names no namespace where kubectl would. A chart is given one when it is installed.
func InDefaultNamespace(review checker.Review) checker.Review {
	if !review.IsUnplaced {
		return review
	}

	path := fieldpath.New("metadata", "namespace")
	review.Document.Value = terms.With(review.Object(), path, ast.StringTerm(metav1.NamespaceDefault)).Value
	review.Request.Namespace = metav1.NamespaceDefault

	if review.Document.Stage == document.Rendered {
		review.Document = review.Document.WithUnknown(finding.Unchecked{Reason: finding.UnknownValues, Message: "gets its namespace when it is installed"}, path)
	}

	return review
}
