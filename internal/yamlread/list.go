package yamlread

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// list holds what the items of a List, or of a typed list such as a FleetList, share.
type list struct {
	// An item of a typed list may leave these to the list.
	apiVersion, itemKind string
	// whole gives the outermost list. It is nil for one that is read in pieces.
	whole func() Tree
}

// membership ties an item to its List. It is zero for any other document.
type membership struct {
	list *list
	// follows says that another item of the outermost list comes first.
	follows bool
}

// itemTrees returns the trees of consecutive items, which were parsed from a text. The first has this membership.
func (m membership) itemTrees(text *Text, items []*yaml.Node) []Tree {
	trees := make([]Tree, len(items))
	for i, item := range items {
		trees[i] = Tree{text: text, root: target(item), membership: membership{list: m.list, follows: m.follows || i > 0}}
	}

	return trees
}

// items returns the items of a List or a typed list, and any other tree as it is.
func (t Tree) items() []Tree {
	nodes, owner := t.asList()
	if len(nodes) == 0 {
		return []Tree{t}
	}

	owner.whole = func() Tree { return t }
	if t.list != nil {
		owner.whole = t.list.whole
	}

	trees := make([]Tree, 0, len(nodes))

	for _, item := range (membership{list: owner, follows: t.follows}).itemTrees(t.text, nodes) {
		trees = append(trees, item.items()...)
	}

	return trees
}

// asList returns a nil list unless the tree is a well-formed one. A
// malformed one stays whole, for the rules to report.
func (t Tree) asList() ([]*yaml.Node, *list) {
	if t.root == nil || t.root.Kind != yaml.MappingNode {
		return nil, nil
	}

	fields := map[string]*yaml.Node{}

	for i := 0; i < len(t.root.Content); i += 2 {
		key := t.root.Content[i].Value
		if fields[key] != nil {
			return nil, nil
		}

		fields[key] = target(t.root.Content[i+1])
	}

	items := fields["items"]
	if items == nil || items.Kind != yaml.SequenceNode {
		return nil, nil
	}

	apiVersion := cmp.Or(fields["apiVersion"], &yaml.Node{}).Value

	itemKind, isList := strings.CutSuffix(cmp.Or(fields["kind"], &yaml.Node{}).Value, "List")
	if apiVersion == "" || !isList {
		return nil, nil
	}

	// A custom resource may be called AllowList, and hold plain values.
	if itemKind != "" && slices.ContainsFunc(items.Content, func(item *yaml.Node) bool { return target(item).Kind != yaml.MappingNode }) {
		return nil, nil
	}

	return items.Content, &list{apiVersion: apiVersion, itemKind: itemKind}
}

func (t Tree) isEmptyList() bool {
	items, list := t.asList()

	return list != nil && len(items) == 0
}
