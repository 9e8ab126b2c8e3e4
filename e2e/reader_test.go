//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
)

const (
	widget     = "apiVersion: games.example/v1\nkind: Widget\nmetadata: {name: a}\n"
	jsonWidget = `{"apiVersion": "games.example/v1", "kind": "Widget", "metadata": {"name": "a"}, "spec": "a\/b"}`
)

// readAlike are files that kubectl either refuses or reads in full. It decides which.
var readAlike = map[string]string{
	"YAML 1.1 scalars":         widget + "spec: [on, No, 0755, 1_000, 0x1F, 1e3, 1.10, ~, 12:30, 2031-04-05, ! 12, !!str 5]\n",
	"keys":                     widget + "spec: {on: a, 1.0: b, 0x10: c}\n",
	"merge keys":               widget + "spec:\n  a: &a {x: 1, y: 2}\n  b: {x: 3, <<: *a, y: 4}\n",
	"colons and dashes":        widget + "spec: [a:b, -, --x, http://h/, {c:, d: e}]\n",
	"a tight comment":          widget + "spec: \"a\"#b\n",
	"no last line feed":        widget + "spec: |\n  a",
	"CRLF":                     strings.ReplaceAll(widget+"spec: |\n  a\n---\n"+widget, "\n", "\r\n"),
	"a byte-order mark":        "\uFEFF" + widget + "---\n\uFEFF" + widget,
	"a mark before ---":        widget + "\uFEFF---\n" + widget,
	"UTF-16":                   "\xFF\xFE" + strings.Join(strings.Split(widget, ""), "\x00") + "\x00",
	"UTF-16 without a mark":    strings.Join(strings.Split(widget, ""), "\x00") + "\x00",
	"Latin-1 in a comment":     widget + "# caf\xe9\n",
	"Latin-1 after a mark":     "\uFEFF" + widget + "# caf\xe9\n",
	"separators":               "# a\n---\n" + widget + "---# b\n" + widget + "--- \n---\nnull\n---\n" + widget + "...\n",
	"a tight first separator":  "---# a\n" + widget,
	"a tag on a separator":     "--- !!map\n" + widget,
	"dashes in a string":       widget + "spec: \"a\n-----END\"\n",
	"a directive":              "%YAML 1.1\n---\n" + widget,
	"a directive after ...":    widget + "...\n%YAML 1.1\n---\n" + widget,
	"a question mark in flow":  widget + "spec: [http://h/?a]\n",
	"an escaped slash":         widget + "spec: \"a\\/b\"\n",
	"a dot in an anchor":       widget + "spec: &a.b [c]\n",
	"a tab after a dash":       widget + "spec:\n-\ta\n",
	"a tab before a comment":   widget + "spec:\n  a: b\n\t# c\n  d: e\n",
	"a tab between comments":   widget + "spec:\n# a\n\t# b\n  c: d\n",
	"a list as a key":          widget + "spec: {[a]: b}\n",
	"infinity":                 widget + "spec: .inf\n",
	"an alias across ---":      widget + "spec: &a 1\n---\n" + widget + "spec: *a\n",
	"a stray separator":        widget + "---\nspec: 1\n",
	"text before the objects":  "Pulled: a\n---\n" + widget,
	"concatenated JSON":        jsonWidget + jsonWidget,
	"JSON and then YAML":       jsonWidget + "\n" + widget,
	"JSON twice and then YAML": jsonWidget + jsonWidget + "\n---\n" + widget,
	"an array":                 "[" + jsonWidget + "]",
	"a long List": "apiVersion: v1\nkind: List\nitems:\n" + strings.Repeat(
		"- apiVersion: games.example/v1\n  kind: Widget\n  metadata: {name: a}\n  spec: |\n    echo >&2 $((delay*2)) "+strings.Repeat("x", 9000)+"\n", 40),
}

// readInPart are files that kubectl accepts, though the word "kept" does not reach the cluster.
var readInPart = map[string]string{
	"after ...":          widget + "...\nspec: kept\n",
	"less indented":      "  " + strings.ReplaceAll(strings.TrimSpace(widget), "\n", "\n  ") + "\nspec: kept\n",
	"carriage returns":   strings.ReplaceAll(widget+"---\n"+widget+"spec: kept\n", "\n", "\r"),
	"Latin-1 in a value": widget + "spec: k\xe9pt\n",
}

func TestFilesAreReadAsKubectlReadsThem(t *testing.T) {
	t.Parallel()

	for name, text := range readAlike {
		t.Run(name, func(t *testing.T) {
			theirs, ours, isRefused := readWithBoth(t, text)
			if isRefused != (theirs.code != 0) {
				t.Fatalf("fleetvet refuses it: %t; kubectl exits %d: %s", isRefused, theirs.code, theirs.stderr)
			}

			if isRefused {
				return
			}

			if diff := cmp.Diff(specsIn(t, theirs.stdout), ours); diff != "" {
				t.Errorf("-kubectl +fleetvet:\n%s", diff)
			}
		})
	}
}

func TestWhatKubectlLosesIsReported(t *testing.T) {
	t.Parallel()

	for name, text := range readInPart {
		t.Run(name, func(t *testing.T) {
			theirs, _, isRefused := readWithBoth(t, text)
			if theirs.code != 0 || strings.Contains(theirs.stdout, "kept") || strings.Contains(theirs.stdout, "képt") {
				t.Fatalf("kubectl loses nothing in silence: %+v", theirs)
			}

			if !isRefused {
				t.Error("fleetvet says nothing")
			}
		})
	}
}

// readWithBoth returns what kubectl prints for a file, and the spec of each document that fleetvet finds in it.
func readWithBoth(t *testing.T, text string) (theirs outcome, specs []any, isRefused bool) {
	t.Helper()

	file := filepath.Join(t.TempDir(), "manifest.yaml")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}

	kubectl := exec.CommandContext(t.Context(), tool(t, "kubectl"), "annotate", "--local", "-f", file, "x=y", "-o", "json")
	kubectl.Env = append(os.Environ(), "KUBECONFIG="+os.DevNull)

	batch, err := check.Load(t.Context(), check.Options{Input: deploy.Input{Paths: []string{file}}, Config: &config.Config{}})
	if err != nil {
		t.Fatal(err)
	}

	for _, doc := range batch.Documents {
		if doc.Class == document.Object {
			specs = append(specs, specsIn(t, string(mustMarshal(t, doc.Value)))...)
		}
	}

	isRefused = slices.ContainsFunc(batch.Documents, func(doc document.Document) bool { return doc.Notes.Faults != nil || doc.Notes.Stray })

	return run(t, kubectl), specs, isRefused
}

func mustMarshal(t *testing.T, value ast.Value) []byte {
	t.Helper()

	data, err := json.Marshal(ast.MustJSON(value))
	if err != nil {
		t.Fatal(err)
	}

	return data
}

func specsIn(t *testing.T, stream string) []any {
	t.Helper()

	var specs []any

	for decoder := json.NewDecoder(strings.NewReader(stream)); decoder.More(); {
		var object struct{ Spec any }
		if err := decoder.Decode(&object); err != nil {
			t.Fatal(err)
		}

		specs = append(specs, object.Spec)
	}

	return specs
}
