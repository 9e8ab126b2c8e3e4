package config

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Match selects objects as the field of that name in a Gatekeeper constraint
// does. Every part that is given must hold, so the zero value selects all.
type Match struct {
	// Kinds are names such as Fleet, in any API group.
	Kinds []string
	// A namespace may begin or end with "*".
	Namespaces, ExcludedNamespaces []string
	LabelSelector                  *metav1.LabelSelector

	selector labels.Selector
}

// Covers reports whether a kind and a namespace match.
func (m Match) Covers(kind, namespace string) bool {
	return (len(m.Kinds) == 0 || slices.Contains(m.Kinds, kind)) && m.CoversNamespace(namespace)
}

// CoversNamespace reports whether a namespace matches. An object without one always does.
func (m Match) CoversNamespace(namespace string) bool {
	matches := func(pattern string) bool { return MatchesWildcard(pattern, namespace) }

	return namespace == "" ||
		(len(m.Namespaces) == 0 || slices.ContainsFunc(m.Namespaces, matches)) && !slices.ContainsFunc(m.ExcludedNamespaces, matches)
}

// Selects reports whether an object's labels match.
func (m Match) Selects(set labels.Labels) bool { return m.selector == nil || m.selector.Matches(set) }

// NeedsLabels reports whether an object's labels can make a difference.
func (m Match) NeedsLabels() bool { return m.selector != nil && !m.selector.Empty() }

// MatchesWildcard reports whether a name matches a pattern that may begin or end with "*".
func MatchesWildcard(pattern, name string) bool {
	text, anyStart := strings.CutPrefix(pattern, "*")
	text, anyEnd := strings.CutSuffix(text, "*")

	switch {
	case anyStart && anyEnd:
		return strings.Contains(name, text)
	case anyStart:
		return strings.HasSuffix(name, text)
	case anyEnd:
		return strings.HasPrefix(name, text)
	default:
		return name == text
	}
}

// over returns the match, with each part that it leaves out taken from base.
func (m Match) over(base Match) Match {
	orBase := func(own, base []string) []string {
		if own == nil {
			return base
		}

		return own
	}

	if m.LabelSelector == nil {
		m.selector = base.selector
	}

	m.Kinds = orBase(m.Kinds, base.Kinds)
	m.Namespaces = orBase(m.Namespaces, base.Namespaces)
	m.ExcludedNamespaces = orBase(m.ExcludedNamespaces, base.ExcludedNamespaces)
	m.LabelSelector = cmp.Or(m.LabelSelector, base.LabelSelector)

	return m
}

var (
	kindName         = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)
	namespacePattern = regexp.MustCompile(`^\*?[-a-z0-9]+\*?$`)
)

const wantNamespace = `want a namespace, which may begin or end with "*"`

func (m *Match) read(match node, readNamespaceSelector func(node)) {
	match.fields(map[string]func(node){
		"kinds":              func(list node) { m.Kinds = readWords(list, kindName, "want a kind, such as Fleet") },
		"namespaces":         func(list node) { m.Namespaces = readWords(list, namespacePattern, wantNamespace) },
		"excludedNamespaces": func(list node) { m.ExcludedNamespaces = readWords(list, namespacePattern, wantNamespace) },
		"labelSelector":      func(selector node) { m.LabelSelector, m.selector = readLabelSelector(selector) },
		"namespaceSelector":  readNamespaceSelector,
	})
}

// readWords never returns nil, so that an empty list can lift an inherited one.
func readWords(list node, form *regexp.Regexp, want string) []string {
	words := []string{}

	list.items(func(item node) { words = append(words, readWord(item, form, want)) })

	return words
}

func readWord(item node, form *regexp.Regexp, want string) string {
	failures := len(*item.errors)

	word := item.text()
	if len(*item.errors) == failures && !form.MatchString(word) {
		item.fail(want)
	}

	return word
}

func readLabelSelector(selector node) (*metav1.LabelSelector, labels.Selector) {
	var result metav1.LabelSelector

	selector.fields(map[string]func(node){
		"matchLabels": func(entries node) {
			result.MatchLabels = map[string]string{}

			entries.entries(func(key string, value node) { result.MatchLabels[key] = value.text() })
		},
		"matchExpressions": func(list node) {
			list.items(func(item node) { result.MatchExpressions = append(result.MatchExpressions, readRequirement(item)) })
		},
	})

	compiled, err := metav1.LabelSelectorAsSelector(&result)
	if err != nil {
		selector.fail(err.Error())
	}

	return &result, compiled
}

func readRequirement(item node) metav1.LabelSelectorRequirement {
	var requirement metav1.LabelSelectorRequirement

	item.fields(map[string]func(node){
		"key":      func(key node) { requirement.Key = key.text() },
		"operator": func(operator node) { requirement.Operator = metav1.LabelSelectorOperator(operator.text()) },
		"values":   func(list node) { requirement.Values = list.texts() },
	})

	return requirement
}
