package gatekeeper

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// The values of a match's source, beside All.
const (
	original  = "Original"
	generated = "Generated"
)

var wildcard = regexp.MustCompile(`^\*?[-:a-z0-9]*\*?$`)

// match is a Constraint's spec.match. Every part that is given must hold.
type match struct {
	Kinds              []kinds               `json:"kinds"`
	Scope              string                `json:"scope"`
	Namespaces         []string              `json:"namespaces"`
	ExcludedNamespaces []string              `json:"excludedNamespaces"`
	LabelSelector      *metav1.LabelSelector `json:"labelSelector"`
	NamespaceSelector  *metav1.LabelSelector `json:"namespaceSelector"`
	Name               string                `json:"name"`
	Source             string                `json:"source"`

	objectLabels, namespaceLabels labels.Selector
}

type kinds struct {
	APIGroups []string `json:"apiGroups"`
	Kinds     []string `json:"kinds"`
}

func (m *match) compile() (err error) {
	for _, pattern := range slices.Concat(m.Namespaces, m.ExcludedNamespaces, []string{m.Name}) {
		if !wildcard.MatchString(pattern) {
			return fmt.Errorf(`%w: %q must be lower-case letters, digits, "-" and ":", with "*" only at an end`, ErrSchema, pattern)
		}
	}

	if !slices.Contains([]string{"", "All", original, generated}, m.Source) {
		return fmt.Errorf("%w: the source %q must be All, Original or Generated", ErrSchema, m.Source)
	}

	// A missing selector matches everything, whereas apimachinery's nil selector matches nothing.
	if m.objectLabels, err = metav1.LabelSelectorAsSelector(cmp.Or(m.LabelSelector, &metav1.LabelSelector{})); err != nil {
		return fmt.Errorf("invalid labelSelector: %w", err)
	}

	if m.namespaceLabels, err = metav1.LabelSelectorAsSelector(cmp.Or(m.NamespaceSelector, &metav1.LabelSelector{})); err != nil {
		return fmt.Errorf("invalid namespaceSelector: %w", err)
	}

	return nil
}

func (m *match) coversScope(isNamespaced bool) bool {
	if isNamespaced {
		return m.Scope != "Cluster"
	}

	return m.Scope != "Namespaced"
}

// covers applies the parts of the match that need only the object. Lists of namespaces do not apply to an object without one.
func (m *match) covers(object *ast.Term, namespace string) bool {
	kind := groupKindOf(object)
	if kind == cluster.Namespace {
		namespace = terms.Text(object, "metadata", "name")

		if isSelected, _ := checker.SelectsNamespace(m.namespaceLabels, namespace, object); !isSelected {
			return false
		}
	}

	switch {
	case !m.coversKind(kind),
		!(config.Match{Namespaces: m.Namespaces, ExcludedNamespaces: m.ExcludedNamespaces}).Covers("", namespace):
		return false
	default:
		return m.coversName(object) && m.objectLabels.Matches(terms.Labels(object.Value))
	}
}

func (m *match) coversKind(kind schema.GroupKind) bool {
	return len(m.Kinds) == 0 || slices.ContainsFunc(m.Kinds, func(one kinds) bool { return lists(one.APIGroups, kind.Group) && lists(one.Kinds, kind.Kind) })
}

// coversSubject reports whether the match holds, as far as that is known without the Namespace.
// The old object counts too, or one update could drop a label and add the fault.
func (m *match) coversSubject(s *Subject) bool {
	namespace := s.NamespaceName()

	switch {
	case m.Source == original && s.expansion != nil, m.Source == generated && s.expansion == nil:
		return false
	case !s.HasUnknownScope && !m.coversScope(namespace != "" || s.IsUnplaced):
		return false
	default:
		return m.covers(s.Object(), namespace) || !terms.IsAbsent(s.Old) && m.covers(s.Old, namespace)
	}
}

var errNoNamespace = errors.New("missing Namespace")

// selects decides the rest of the match. It fails if the input does not tell.
func (m *match) selects(s *Subject) (bool, error) {
	switch isSelected, isCertain := checker.SelectsNamespace(m.namespaceLabels, s.NamespaceName(), s.Namespace); {
	case s.IsUnplaced && (len(m.Namespaces) > 0 || !m.namespaceLabels.Empty()), s.HasUnknownScope && m.coversScope(true) != m.coversScope(false):
		return false, errUnplaced
	case s.NamespaceName() == "":
		return true, nil
	case !isCertain:
		return false, fmt.Errorf("%w %s, whose labels the namespaceSelector needs", errNoNamespace, s.NamespaceName())
	default:
		return isSelected, nil
	}
}

var errUnplaced = errors.New("the object names no namespace, and the Constraint depends on it")

func (m *match) coversName(object *ast.Term) bool {
	if m.Name == "" || config.MatchesWildcard(m.Name, terms.Text(object, "metadata", "name")) {
		return true
	}

	// A generated name has a random end, so only a pattern with an open end can match it.
	return strings.HasSuffix(m.Name, "*") && config.MatchesWildcard(m.Name, terms.Text(object, "metadata", "generateName"))
}

func lists(names []string, name string) bool {
	return len(names) == 0 || slices.Contains(names, "*") || slices.Contains(names, name)
}

func groupKindOf(object *ast.Term) schema.GroupKind {
	return schema.FromAPIVersionAndKind(terms.Text(object, "apiVersion"), terms.Text(object, "kind")).GroupKind()
}
