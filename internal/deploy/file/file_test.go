package file_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/file"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"

func fileOf(text string) file.File {
	return file.File{Input: &deploy.Input{MaxDocumentSize: yamlread.MaxDocumentSize}, Path: "a.yaml", Data: []byte(text)}
}

func TestALongStreamIsSplitAndLosesNoDocument(t *testing.T) {
	const count = 2000

	stream := fileOf(strings.Repeat(configMap+"---\n", count) + "apiVersion: v1\nkind: Namespace\nmetadata: {name: a}\n")
	output := stream.Render(t.Context(), cluster.Default())

	eager := output.Flatten(t.Context(), cluster.Default(), func(part *deploy.Node) bool { return !part.IsDeferred })
	if len(eager.Nodes) == 0 || !slices.ContainsFunc(eager.Documents, func(doc document.Document) bool { return doc.Kind() == "Namespace" }) {
		t.Errorf("%d of %d parts wait; want all but the one with the Namespace", len(eager.Nodes), len(output.Nodes))
	}

	lines := map[int]bool{}
	for _, doc := range output.Flatten(t.Context(), cluster.Default(), func(*deploy.Node) bool { return true }).Documents {
		lines[doc.Start().Line] = true
	}

	if len(lines) != count+1 || !lines[4*count+1] {
		t.Errorf("got documents at %d lines, want %d, the last at line %d", len(lines), count+1, 4*count+1)
	}
}

func TestADocumentThatIsNoObjectIsStrayOnlyAmongManifests(t *testing.T) {
	for _, test := range []struct {
		text          string
		isNamed, want bool
	}{
		{"a: b\n", true, false},
		{configMap + "---\na: b\n", false, true},
		{"a: b\n---\n" + configMap, false, false},
		{"a: b\n---\n" + configMap, true, true},
		{"- {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n", false, true},
		{"apiVersion: v1\nentries: {}\n", false, false},
	} {
		t.Run(fmt.Sprint(test), func(t *testing.T) {
			one := fileOf(test.text)
			one.IsNamed = test.isNamed

			if got := slices.ContainsFunc(one.Render(t.Context(), cluster.Default()).Documents, func(doc document.Document) bool { return doc.Notes.Stray }); got != test.want {
				t.Errorf("got %t", got)
			}
		})
	}
}

func TestWhatCannotBeReadGivesADocumentThatSaysSo(t *testing.T) {
	large := fileOf(configMap)
	large.Input.MaxDocumentSize = 10

	for _, one := range []file.File{large, {Input: &deploy.Input{Tree: files.Tree{Dir: t.TempDir()}}, Path: "missing.yaml"}} {
		if docs := one.Render(t.Context(), cluster.Default()).Documents; len(docs) != 1 || docs[0].Class != document.Unreadable || docs[0].File != one.Path {
			t.Errorf("%s: got %+v", one.Path, docs)
		}
	}
}
