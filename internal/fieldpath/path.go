// Package fieldpath names a value inside an object, in the form that the rules use.
package fieldpath

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/terms"
)

// Path leads to a value: strings are map keys and numbers are list indexes.
type Path []*ast.Term

// New returns the path along these keys.
func New(keys ...string) Path {
	path := make(Path, len(keys))
	for i, key := range keys {
		path[i] = ast.InternedTerm(key)
	}

	return path
}

// FromTerm reads a path from the array that a rule returned.
func FromTerm(term *ast.Term) (Path, bool) {
	if term == nil || ast.ValueName(term.Value) != "array" {
		return nil, false
	}

	return append(Path{}, terms.Items(term)...), true
}

// Key returns a new path, one map key longer.
func (p Path) Key(key string) Path { return append(slices.Clip(p), ast.InternedTerm(key)) }

// Index returns a new path, one list index longer.
func (p Path) Index(index int) Path { return append(slices.Clip(p), ast.InternedTerm(index)) }

// KeyAt returns step i, if it is a map key.
func (p Path) KeyAt(i int) (string, bool) {
	key, isKey := p[i].Value.(ast.String)

	return string(key), isKey
}

// IndexAt returns step i, if it is a list index.
func (p Path) IndexAt(i int) (int, bool) { return terms.Int(p[i]) }

// In returns the value that the path leads to, or nil.
func (p Path) In(root ast.Value) *ast.Term {
	value, err := root.Find(ast.Ref(p))
	if err != nil {
		return nil
	}

	return ast.NewTerm(value)
}

// HasPrefix reports whether the path is at or below another.
func (p Path) HasPrefix(prefix Path) bool {
	return len(prefix) <= len(p) && Compare(p[:len(prefix)], prefix) == 0
}

// Compare orders paths step by step.
func Compare(a, b Path) int { return slices.CompareFunc(a, b, ast.TermValueCompare) }

// Walk visits each value below a root, a parent before its children. The path is valid only during the call.
func Walk(root ast.Value, visit func(Path, *ast.Term)) {
	var descend func(path Path, term *ast.Term)

	descend = func(path Path, term *ast.Term) {
		if len(path) > 0 {
			visit(path, term)
		}

		switch value := term.Value.(type) {
		case ast.Object:
			value.Foreach(func(key, child *ast.Term) { descend(append(path, key), child) })
		case *ast.Array:
			for i := range value.Len() {
				descend(append(path, ast.InternedTerm(i)), value.Elem(i))
			}
		}
	}
	descend(make(Path, 0, 16), ast.NewTerm(root))
}

// Where returns the paths below a root whose value matches, given the key or the index that leads to it.
func Where(root ast.Value, matches func(step, value *ast.Term) bool) (paths []Path) {
	Walk(root, func(path Path, term *ast.Term) {
		if matches(path[len(path)-1], term) {
			paths = append(paths, slices.Clone(path))
		}
	})

	return paths
}

// Term returns the path as a Rego array.
func (p Path) Term() *ast.Term { return ast.ArrayTerm(slices.Clone(p)...) }

// MarshalJSON writes an array of keys and indexes.
func (p Path) MarshalJSON() ([]byte, error) { return terms.JSON(p.Term().Value), nil }

// UnmarshalJSON reads what MarshalJSON writes.
func (p *Path) UnmarshalJSON(data []byte) error {
	value, err := ast.ValueFromReader(bytes.NewReader(data))
	if err != nil {
		return err
	}

	path, isArray := FromTerm(ast.NewTerm(value))
	if !isArray {
		return errors.New("a path must be an array")
	}

	*p = path

	return nil
}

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
