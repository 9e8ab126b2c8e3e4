package kustomize

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fleetvet/fleetvet/internal/corpus"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/sandbox"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
)

// patchedBuild builds so many custom resources, each with a patch of its own that restates its list.
func patchedBuild(t *testing.T, count int) *Build {
	t.Helper()

	const object = "{apiVersion: a.example/v1, kind: A, metadata: {name: a%d}, spec: {max: 9007199254740993, items: [{name: x, size: %d}]}}"

	var resources, patches strings.Builder

	for i := range count {
		fmt.Fprintf(&resources, "---\n"+object+"\n", i, 1)
		fmt.Fprintf(&patches, "- patch: '"+object+"'\n", i, 2)
	}

	dir := t.TempDir()
	for name, text := range map[string]string{"a.yaml": resources.String(), "kustomization.yaml": "namePrefix: eu-\nresources: [a.yaml]\npatches:\n" + patches.String()} {
		if err := corpus.Write(filepath.Join(dir, name), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}

	input := deploy.Input{Tree: files.Tree{Dir: dir}, Paths: []string{"."}, Ignores: func(string) bool { return false }}
	builder, node := &Builder{Input: input.Open(nil), Sandbox: sandbox.Terms{Limit: time.Minute}}, &deploy.Node{}
	builder.Build(t.Context(), node, Request{Dir: "."})

	build := builder.builds[node]
	if len(build.objects) != count {
		t.Fatalf("built %d objects: %+v", len(build.objects), build.failure)
	}

	return build
}

func TestObjectsWithoutFaultsNeedNoReplay(t *testing.T) {
	build := patchedBuild(t, 3)

	for i, doc := range build.output().Documents {
		if at := doc.Locate(nil); at.File != "a.yaml" || at.Line != 2+2*i {
			t.Errorf("%s is at %s:%d", doc.Title(), at.File, at.Line)
		}
	}

	if runs := len(build.builder.states.values); runs != 1 {
		t.Errorf("kustomize ran %d times", runs)
	}
}

func TestTracingEndsWhenItsBudgetIsSpent(t *testing.T) {
	const count = replayFactor + 8

	build, path := patchedBuild(t, count), fieldpath.New("spec", "items").Index(0).Key("size")
	docs := build.output().Documents

	for i, doc := range docs {
		places := doc.Origin.Locate(doc, path, document.ValuePart)

		if at := places[0]; i == 0 && (at.File != "kustomization.yaml" || at.Line != 4) {
			t.Errorf("the first is at %s:%d, and not at its patch", at.File, at.Line)
		}

		if i == count-1 && (places[0].File != "a.yaml" || places[0].Line != 2*count || !strings.Contains(places[len(places)-1].Note, "too large")) {
			t.Errorf("the last is at %+v, and not at its definition with a note", places)
		}
	}

	if runs := len(build.builder.states.values); runs >= count {
		t.Errorf("kustomize ran %d times", runs)
	}
}

func TestAValueThatIsBuiltAsDefinedNeedsNoReplay(t *testing.T) {
	build := patchedBuild(t, 3)
	doc := build.output().Documents[1]

	at := doc.Origin.Locate(doc, fieldpath.New("spec", "max"), document.ValuePart)[0]
	if runs := len(build.builder.states.values); at.File != "a.yaml" || at.Line != 4 || runs != 1 {
		t.Errorf("it is at %s:%d, after %d runs of kustomize", at.File, at.Line, runs)
	}
}
