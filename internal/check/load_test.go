package check_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/corpus"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
)

const (
	object   = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: lobby}\n"
	template = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\n"
	actions  = "releases:\n{{ range .x }}\n- a\n{{ end }}\n"
)

var chartFiles = map[string]string{
	"c/Chart.yaml":                    "{apiVersion: v2, name: c, version: 1.0.0}",
	"c/values.yaml":                   "{apiVersion: apps/v1, kind: Deployment}",
	"c/templates/app.yaml":            template,
	"c/templates/NOTES.txt":           "{{ .Release.Name }}: [",
	"c/files/extra.yaml":              template,
	"c/crds/crd.yaml":                 object,
	"c/charts/dir/Chart.yaml":         "{apiVersion: v2, name: sub, version: 1.0.0}",
	"c/charts/dir/templates/sub.yaml": template,
}

var renderedChart = []string{
	"c/Chart.yaml helm-chart", "c/charts/dir/templates/sub.yaml object rendered",
	"c/templates/app.yaml object rendered", "c/values.yaml helm-values",
}

func TestLoad(t *testing.T) {
	for name, test := range map[string]struct {
		content, links map[string]string
		paths, want    []string
	}{
		"ignored paths are counted, and .git is not entered": {
			content: map[string]string{"a.yaml": object, "ignored/b.yaml": object, ".git/c.yaml": object, "d.txt": object},
			paths:   []string{"."}, want: []string{"a.yaml object", "skipped 1 ignored path"},
		},
		"links lead nowhere twice": {
			content: map[string]string{"dir/z.yaml": object},
			links:   map[string]string{"dir/loop": "..", "dir/a.yaml": "z.yaml", "dir/self.yaml": "self.yaml"},
			paths:   []string{"."}, want: []string{"dir/self.yaml unreadable", "dir/z.yaml object"},
		},
		"a patch is partial even when it is named alone": {
			content: map[string]string{"kustomization.yaml": "patches: [{path: p/a.yaml}]", "p/a.yaml": object, "p/b.yaml": object},
			paths:   []string{"p/a.yaml", "p/b.yaml"}, want: []string{"kustomization.yaml render-failure", "p/a.yaml object partial", "p/b.yaml object", "skipped 1 unbuilt input"},
		},
		"a patch that no kustomization lists is known by its name": {
			content: map[string]string{
				"k/kustomization.yaml": "resources: [cert-patch.yaml]", "k/cert-patch.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: cert}}",
				"k/patch-size.yaml": object,
				"k/dispatch.yaml":   object, "k/patches/a.yaml": object, "patches/a.yaml": object, "patches/etcd.yaml": object,
				"arena-patch.yaml": object,
			},
			paths: []string{"."},
			want: []string{
				"k/kustomization.yaml kustomization", "k/kustomization.yaml object", "k/cert-patch.yaml object", "k/patch-size.yaml object partial", "k/dispatch.yaml object",
				"k/patches/a.yaml object partial", "patches/a.yaml object", "patches/etcd.yaml object partial", "arena-patch.yaml object",
				"skipped 3 undeployed document",
			},
		},
		"an encrypted document is told from its neighbours": {
			content: map[string]string{
				"a.yaml": object + "---\nsops: {mac: x}", "b.yaml": object + "sops: {}", "c.yaml": object + "sops: {mac: x}",
				"long.yaml": object + "data: {a: <a repeated 40000 times>}\n---\n{apiVersion: 'ENC[a]', kind: 'ENC[b]', sops: {mac: x}}",
			},
			paths: []string{"."}, want: []string{"a.yaml object", "b.yaml object", "c.yaml object", "long.yaml object", "a.yaml encrypted", "long.yaml encrypted"},
		},
		"a template that does not parse is skipped unless it is named or listed": {
			content: map[string]string{
				"settings.yaml": actions, "named.yaml": actions, "listed.yaml": actions, "typed.yaml": object + actions, "broken.yaml": "a: [",
				"z/kustomization.yaml": "resources: [../listed.yaml]", "y/kustomization.yaml": actions, "parses.yaml": "a: '{{ b }}'",
			},
			paths: []string{"named.yaml", "."},
			want: []string{
				"skipped 1 non-Kubernetes document", "named.yaml unreadable", "listed.yaml unreadable", "skipped 3 template{s} of another tool",
				"broken.yaml unreadable", "z/kustomization.yaml kustomization", "parses.yaml other",
			},
		},
		"where the walk starts, a test owns only its assertions": {
			content: map[string]string{"00-assert.yaml": object, "00-install.yaml": object},
			paths:   []string{"."}, want: []string{"skipped 1 test file", "00-install.yaml object"},
		},
		"JSON with comments is skipped unless it is named or typed": {
			content: map[string]string{
				"tsconfig.json": "{\n// a: b\n\"c\": 1}", "named.json": "/* a */ {\"b\": [}", "typed.json": "{\n// a\n\"apiVersion\": [}",
			},
			paths: []string{"named.json", "."},
			want:  []string{"named.json unreadable", "skipped 1 non-Kubernetes document", "typed.json unreadable"},
		},
		"only KUDO's params.yaml is KUDO's": {
			content: map[string]string{"a/params.yaml": "parameters: []", "b/params.yaml": "{parameters: [], steps: []}", "b/templates/c.yaml": object},
			paths:   []string{"."}, want: []string{"a/params.yaml kudo-params", "b/params.yaml other", "b/templates/c.yaml object"},
		},
		"a chart is rendered": {
			content: chartFiles, paths: []string{"."},
			want: append([]string{"c/crds/crd.yaml object chart_crd", "skipped 1 non-Kubernetes document"}, renderedChart...),
		},
		"its files stand for it, once": {
			content: chartFiles, paths: []string{"c/templates/app.yaml", "c/charts/dir/templates/sub.yaml", "c/values.yaml", "c/templates"},
			want: append([]string{"c/crds/crd.yaml object rendered chart_crd"}, renderedChart...),
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			dir := t.TempDir()

			for file, text := range test.content {
				if err := corpus.Write(filepath.Join(dir, file), []byte(text)); err != nil {
					t.Fatal(err)
				}
			}

			for link, target := range test.links {
				if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
					t.Fatal(err)
				}
			}

			if diff := cmp.Diff(slices.Sorted(slices.Values(test.want)), loaded(t, dir, test.paths)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// load describes each document under the paths, and what was skipped.
func loaded(t *testing.T, dir string, paths []string) []string {
	t.Helper()

	cfg, err := config.Parse(config.FileName, []byte("ignore: [ignored]"))
	if err != nil {
		t.Fatal(err)
	}

	batch, err := check.Load(t.Context(), check.Options{Input: deploy.Input{Tree: files.Tree{Dir: dir}, Paths: paths}, Config: cfg})
	if err != nil {
		t.Fatal(err)
	}

	var lines []string

	for _, doc := range batch.Documents {
		line := doc.File + " " + string(doc.Class) + map[document.Stage]string{document.Rendered: " rendered"}[doc.Stage]
		if doc.IsPartial() {
			line += " partial"
		}
		if doc.Notes.ChartCRD {
			line += " chart_crd"
		}

		lines = append(lines, line)
	}

	counts := map[string]int{}
	for _, left := range batch.Unchecked {
		counts[left.Reason.Noun]++
	}

	for noun, count := range counts {
		lines = append(lines, fmt.Sprintf("skipped %d %s", count, noun))
	}

	slices.Sort(lines)

	return lines
}
