package unread

import (
	"bytes"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// maxKeys is how many unread keys of one source are looked at. A file with more is meant for something else.
const maxKeys = 500

// Source is one set of a release's values.
type Source struct {
	Values map[string]any
	// IsDefaults marks the top chart's own values.yaml.
	IsDefaults bool
}

// Key is a key of a source that no template reads.
type Key struct {
	document.UnreadValue

	// Source is an index into those given to Find.
	Source int
	// Reader, if set, is where a template reads Meant, which nothing sets. The template is then the one to blame.
	Reader Place
}

// Owner says whose a chart is.
type Owner int

const (
	// Upstream is a fetched chart. Its defaults are the business of its authors.
	Upstream Owner = iota
	// Local is in the repository, whose other tools may read the keys that it declares.
	Local
	// Asked is a local chart that is checked itself, and not only through a release.
	Asked
)

// Find returns the topmost keys that set something which nothing reads. The defaults come before the other sources.
func (r *Reads) Find(sources []Source, owner Owner) []Key {
	if r.find(sources, owner) == nil {
		return nil
	}

	all := []any{r.inherited}
	for _, source := range sources {
		all = append(all, source.Values)
	}

	return r.withTemplatesIn(all...).find(sources, owner)
}

func (r *Reads) find(sources []Source, owner Owner) (keys []Key) {
	defaults, merged := r.inherited, r.inherited
	for _, source := range sources {
		merged = loader.MergeMaps(merged, source.Values)
	}

	for i, source := range sources {
		var paths []fieldpath.Path
		if owner == Asked || !source.IsDefaults {
			paths = r.suspects(source.Values)
		}

		for _, path := range paths {
			isBlamed := func(key Key) bool { return key.Reader.File != "" && fieldpath.Compare(key.Path, path) == 0 }
			if !changes(at(source.Values, path), at(defaults, path)) || slices.ContainsFunc(keys, isBlamed) {
				continue
			}

			key := Key{Source: i, UnreadValue: r.advise(source.Values, path)}
			if source.IsDefaults && r.isMistakenDefault(&key, merged) || !source.IsDefaults && (owner == Upstream || !r.declares(key)) {
				keys = append(keys, key)
			}
		}

		if source.IsDefaults {
			defaults = loader.MergeMaps(defaults, source.Values)
		}
	}

	return keys
}

// suspects returns the paths that nothing reads. Some libraries copy all of .Values, or look up computed paths in it, and so
// might read anything. There a key is still suspect if it is one slip away from a key that is read by name.
func (r *Reads) suspects(values map[string]any) []fieldpath.Path {
	first := func(paths []fieldpath.Path) []fieldpath.Path { return paths[:min(len(paths), maxKeys)] }
	paths := first(unreadIn(values, r.roots, nil, always))
	certain := paths

	for _, path := range first(unreadIn(values, r.roots, nil, func(n *node) bool { return !n.isTop })) {
		if !slices.ContainsFunc(certain, func(other fieldpath.Path) bool { return other.HasPrefix(path) }) && r.meant(values, path) != "" {
			paths = append(paths, path)
		}
	}

	// Helm reads these itself.
	return slices.DeleteFunc(paths, func(path fieldpath.Path) bool { return nameOf(path[0]) == "tags" })
}

// declares reports whether the top chart's values.yaml or its schema has a key for itself, and no template reads one of nearly that name.
func (r *Reads) declares(key Key) bool {
	parent, _ := at(r.chart.Values, key.Path[:len(key.Path)-1]).(map[string]any)
	_, isDefault := parent[key.Path.LastKey()]
	isInSchema := bytes.Contains(r.chart.Schema, []byte(strconv.Quote(key.Path.LastKey())+":"))

	return (isDefault || isInSchema) && key.Meant == "" && key.Homes == nil && r.inherited[nameOf(key.Path[0])] == nil
}

// isMistakenDefault tells the keys of a chart's own values.yaml that are meant to have an effect from those that are
// only left over: they are for a subchart, or a template reads nearly that name. In the last case it sets the key's Reader.
func (r *Reads) isMistakenDefault(key *Key, merged map[string]any) bool {
	isForSubchart := func(path fieldpath.Path) bool { return r.inherited[nameOf(path[0])] != nil }
	meant := key.Path[:len(key.Path)-1].Key(key.Meant)

	switch {
	case isForSubchart(key.Path):
		return true
	case key.Meant != "" && at(merged, meant) == nil:
		for _, read := range r.nodesAt(meant) {
			if strings.HasPrefix(read.at.File, "templates/") {
				key.Reader = read.at
			}
		}

		return true
	default:
		return slices.ContainsFunc(key.Homes, func(home fieldpath.Path) bool { return isForSubchart(home) && len(home) > len(key.Path) }) ||
			len(r.chart.Templates) == 0 && len(r.inherited) > 0
	}
}

// unreadIn compares some values, which lie at a path, with the nodes that stand for them.
// Only a node that passes mayBeOpen can read keys which no template names.
func unreadIn(values any, nodes value, path fieldpath.Path, mayBeOpen func(*node) bool) (paths []fieldpath.Path) {
	if nodes == nil {
		return []fieldpath.Path{slices.Clone(path)}
	}

	open := slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return !mayBeOpen(n) })
	if slices.ContainsFunc(open, func(n *node) bool { return n.isWhole }) {
		return nil
	}

	for step, item := range entries(values) {
		paths = append(paths, unreadIn(item, append(nodes.below(nameOf(step)), open.below(anyKey)...), append(path, step), mayBeOpen)...)
	}

	return paths
}

func always(*node) bool { return true }

func (v value) below(key string) (nodes value) {
	for _, n := range v {
		nodes = append(nodes, n.entries[key]...)
	}

	return nodes
}

func (r *Reads) nodesAt(path fieldpath.Path) value {
	nodes := r.roots
	for _, step := range path {
		nodes = append(nodes.below(nameOf(step)), nodes.below(anyKey)...)
	}

	return nodes
}

// changes reports whether a value holds a scalar that the defaults do not.
func changes(given, defaults any) bool {
	switch given.(type) {
	case nil, map[string]any, []any:
		for step, item := range entries(given) {
			if changes(item, at(defaults, fieldpath.Path{step})) {
				return true
			}
		}

		return false
	default:
		// A number of --set is an integer, and that of a file a float.
		return fmt.Sprint(given) != fmt.Sprint(defaults)
	}
}

// entries gives those of a map or a list, in order.
func entries(values any) iter.Seq2[*ast.Term, any] {
	table, _ := values.(map[string]any)
	list, _ := values.([]any)

	return func(yield func(*ast.Term, any) bool) {
		for _, key := range slices.Sorted(maps.Keys(table)) {
			if !yield(ast.StringTerm(key), table[key]) {
				return
			}
		}

		for i, item := range list {
			if !yield(ast.InternedTerm(i), item) {
				return
			}
		}
	}
}

func at(values any, path fieldpath.Path) any {
	found, _ := valuetrace.Reach(values, path)

	return found
}

func nameOf(step *ast.Term) string { return terms.Literal(step) }
