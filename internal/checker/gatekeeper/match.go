package gatekeeper

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/terms"
)

const (
	// nameLabel is set on every Namespace by the API server.
	nameLabel = corev1.LabelMetadataName

	generated     = "Generated"
	generatedOnly = "it matches only what an ExpansionTemplate generates, and fleetvet runs none"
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

	if !slices.Contains([]string{"", "All", "Original", generated}, m.Source) {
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

// needsNamespace reports whether the name of a namespace is not enough to evaluate the namespaceSelector.
func (m *match) needsNamespace() bool {
	requirements, _ := m.namespaceLabels.Requirements()

	return slices.ContainsFunc(requirements, func(one labels.Requirement) bool { return one.Key() != nameLabel })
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
	}

	switch {
	case len(m.Kinds) > 0 && !slices.ContainsFunc(m.Kinds, func(one kinds) bool { return lists(one.APIGroups, kind.Group) && lists(one.Kinds, kind.Kind) }),
		!(config.Match{Namespaces: m.Namespaces, ExcludedNamespaces: m.ExcludedNamespaces}).Covers("", namespace),
		kind == cluster.Namespace && !m.selectsNamespace(namespace, object):
		return false
	default:
		return m.coversName(object) && m.objectLabels.Matches(terms.Labels(object.Value))
	}
}

func (m *match) coversName(object *ast.Term) bool {
	if m.Name == "" || config.MatchesWildcard(m.Name, terms.Text(object, "metadata", "name")) {
		return true
	}

	// A generated name has a random end, so only a pattern with an open end can match it.
	return strings.HasSuffix(m.Name, "*") && config.MatchesWildcard(m.Name, terms.Text(object, "metadata", "generateName"))
}

// selectsNamespace takes the Namespace of that name, or nil.
func (m *match) selectsNamespace(name string, namespace *ast.Term) bool {
	set := terms.Labels(cmp.Or(namespace, ast.InternedNullTerm).Value)
	set[nameLabel] = name

	return m.namespaceLabels.Matches(set)
}

func lists(names []string, name string) bool {
	return len(names) == 0 || slices.Contains(names, "*") || slices.Contains(names, name)
}

func groupKindOf(object *ast.Term) schema.GroupKind {
	return schema.FromAPIVersionAndKind(terms.Text(object, "apiVersion"), terms.Text(object, "kind")).GroupKind()
}
