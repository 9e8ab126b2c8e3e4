package manifest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// Path leads to a value: strings are map keys and numbers are list indexes.
type Path []*ast.Term

// PathOf reads a path from the array that a rule returned.
func PathOf(term *ast.Term) (Path, bool) {
	if term == nil {
		return nil, false
	}

	array, ok := term.Value.(*ast.Array)
	if !ok {
		return nil, false
	}

	path := make(Path, array.Len())
	for i := range path {
		path[i] = array.Elem(i)
	}

	return path, true
}

// Term returns the path as a Rego array.
func (p Path) Term() *ast.Term { return ast.ArrayTerm(slices.Clone(p)...) }

var (
	plainKey = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]*$`)
	// Kubernetes prints the keys of these maps in brackets, even plain ones.
	bracketedMaps = []string{"labels", "annotations", "matchLabels", "nodeSelector"}
)

// String prints the path in Kubernetes' notation: spec.template.metadata.labels[build].
func (p Path) String() string {
	var (
		text   strings.Builder
		parent string
	)

	for _, step := range p {
		key, isKey := step.Value.(ast.String)

		switch {
		case !isKey:
			text.WriteString("[" + step.String() + "]")
		case !plainKey.MatchString(string(key)) || slices.Contains(bracketedMaps, parent):
			text.WriteString("[" + string(key) + "]")
		case text.Len() > 0:
			text.WriteString("." + string(key))
		default:
			text.WriteString(string(key))
		}

		parent = string(key)
	}

	return text.String()
}
