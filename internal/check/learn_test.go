package check

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/files"
)

const plainObject = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: lobby, namespace: games}\ndata: {targetNamespace: a}\n---\n"

func namespaceNamed(kind, name string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: %s\nmetadata: {name: %s}\n---\n", kind, name)
}

func treeOf(t *testing.T, content map[string]string) files.Tree {
	t.Helper()

	tree := files.Tree{Dir: t.TempDir()}

	for name, text := range content {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(tree.Dir, name)), 0o700); err != nil {
			t.Fatal(err)
		}

		if err := os.WriteFile(filepath.Join(tree.Dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	return tree
}

func TestLearnFindsEverySpellingAndParsesLittleElse(t *testing.T) {
	const many = 2000

	tree := treeOf(t, map[string]string{
		"plain.yaml":         plainObject,
		"long.yaml":          strings.Repeat(plainObject, many) + namespaceNamed("Namespace", "a-stream"),
		"escaped.yaml":       namespaceNamed(`"Name\x73pace"`, "b-escaped"),
		"folded.yaml":        namespaceNamed("\"Name\\\n  space\"", "c-folded"),
		"binary.yaml":        namespaceNamed("!!binary TmFtZXNwYWNl", "d-binary"),
		"list.json":          `{"apiVersion": "v1", "kind": "NamespaceList", "items": [{"metadata": {"name": "e-list"}}]}`,
		"utf16.yaml":         "\xff\xfe" + strings.Join(strings.Split(namespaceNamed("Namespace", "f-utf16"), ""), "\x00") + "\x00",
		"c/Chart.yaml":       "{apiVersion: v2, name: c, version: 1.0.0}",
		"c/templates/n.yaml": namespaceNamed(`{{ title "namespace" }}`, "g-chart"),
		"stored/all.yaml":    namespaceNamed("Namespace", "h-stored") + plainObject,
	})
	options := Options{Input: deploy.Input{Tree: tree, Paths: []string{"."}}, Config: &config.Config{Known: config.Known{Cluster: []string{"stored"}}}}

	target, err := options.configuredTarget(t.Context())
	if err != nil {
		t.Fatal(err)
	}

	graph, err := options.find(t.Context(), target)
	if err != nil {
		t.Fatal(err)
	}

	target, nodes := learn(t.Context(), 2, target, graph.Nodes)

	var names []string
	for _, object := range target.Objects.OfKind(cluster.Namespace) {
		names = append(names, object.Name)
	}

	if diff := cmp.Diff([]string{"a-stream", "b-escaped", "c-folded", "d-binary", "e-list", "f-utf16", "g-chart", "h-stored"}, names); diff != "" {
		t.Error(diff)
	}

	if all, stored := target.Objects.All(), target.Objects.Named(cluster.Namespace, "", "h-stored"); len(all) != 9 || len(stored) != 1 || !stored[0].Stored {
		t.Errorf("got %d objects, and %v as the stored one", len(all), stored)
	}

	parsed := 0
	for _, node := range nodes {
		if !node.IsDeferred {
			parsed += len(node.Render(t.Context(), target).Documents)
		}
	}

	if total := len(loadAll(t.Context(), target, nodes...).Documents); parsed > many/4 || total != many+9 {
		t.Errorf("parsed %d of %d documents early", parsed, total)
	}
}

func TestLearnRendersANodeOnce(t *testing.T) {
	calls := 0
	render := func(context.Context, *cluster.Target) deploy.Output {
		calls++

		return deploy.Output{Files: []string{"Chart.yaml"}}
	}

	target, nodes := learn(t.Context(), 1, cluster.Default(), []*deploy.Node{{Render: render}, {Render: render, IsDeferred: true}})
	if calls != 1 {
		t.Errorf("%d nodes were loaded early, want 1", calls)
	}

	if all := loadAll(t.Context(), target, nodes...); calls != 2 || len(all.Files) != 2 {
		t.Errorf("%d loads gave %v", calls, all.Files)
	}
}
