//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	target "github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/corpus"
	chart "github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/deploy/sandbox"
	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
)

func helm(t *testing.T, args ...string) outcome {
	t.Helper()

	command := exec.Command(tool(t, "helm"), args...)
	command.Env = append(os.Environ(), "KUBECONFIG="+filepath.Join(t.TempDir(), "none"))

	return run(t, command)
}

// objectsIn returns the objects of a YAML stream, in an order of their own.
func objectsIn(streams ...string) []string {
	var objects []string

	for _, stream := range streams {
		for _, doc := range document.Read("", []byte(stream)) {
			objects = append(objects, doc.Value.String())
		}
	}

	slices.Sort(objects)

	return objects
}

func rendersAsHelmDoes(t *testing.T, request chart.Request, flags ...string) {
	t.Helper()

	stock := helm(t, append([]string{"template", request.Path, "--kube-version=1.34.0"}, flags...)...)

	ours := chart.Render(t.Context(), request, target.Default(), sandbox.Terms{Limit: valuetrace.DefaultTimeLimit})
	if (ours.Failure != nil) != (stock.code != 0) {
		t.Fatalf("our failure: %+v; Helm's: %s", ours.Failure, stock.stderr)
	}

	var texts []string
	for _, output := range ours.Outputs {
		texts = append(texts, output.Text)
	}

	if diff := cmp.Diff(objectsIn(stock.stdout), objectsIn(texts...)); diff != "" {
		t.Errorf("-helm +fleetvet:\n%s", diff)
	}
}

func TestTheCorpusChartsRenderAsInHelm(t *testing.T) {
	t.Parallel()

	dir := t.TempDir()

	if _, err := corpus.Unpack(dir); err != nil {
		t.Fatal(err)
	}

	charts, _ := filepath.Glob(filepath.Join(dir, "helm", "*", "Chart.yaml"))
	if len(charts) == 0 {
		t.Fatal("the corpus has no chart")
	}

	for _, file := range charts {
		t.Run(filepath.Base(filepath.Dir(file)), func(t *testing.T) { rendersAsHelmDoes(t, chart.Request{Path: filepath.Dir(file)}) })
	}
}

// umbrella builds a chart with a packaged subchart under two aliases, and returns its folder and its archive.
func umbrella(t *testing.T) (folder, archive string) {
	t.Helper()

	dir := t.TempDir()
	dump := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }}-{{ .Chart.Name }}, namespace: {{ .Release.Namespace }}}\n" +
		"data:\n  values: {{ toJson .Values.global | quote }}\n  kube: {{ .Capabilities.KubeVersion }}\n  max: x{{ .Values.max }}\n"

	for name, text := range map[string]string{
		"cache/Chart.yaml":         "{apiVersion: v2, name: cache, version: 1.0.0}",
		"cache/values.yaml":        "max: 67108864\nexports: {shared: {max: 5}}",
		"cache/templates/app.yaml": dump,
		"lobby/Chart.yaml": "apiVersion: v2\nname: lobby\nversion: 0.1.0\ndependencies:\n" +
			"- {name: cache, version: 1.0.0, alias: hot, import-values: [shared]}\n- {name: cache, version: 1.0.0, alias: cold, condition: cold.enabled}",
		"lobby/values.yaml":         "global: {zone: eu, drop: 1}\ncold: {enabled: false}",
		"lobby/templates/app.yaml":  dump + "---\n{{- if true -}}\napiVersion: v1\nkind: Secret\nmetadata: {name: joined}\n{{ end }}",
		"lobby/templates/NOTES.txt": "not: [yaml",
	} {
		if err := corpus.Write(filepath.Join(dir, name), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}

	folder = filepath.Join(dir, "lobby")

	for _, args := range [][]string{{filepath.Join(dir, "cache"), "-d", filepath.Join(folder, "charts")}, {folder, "-d", dir}} {
		if packaged := helm(t, append([]string{"package"}, args...)...); packaged.code != 0 {
			t.Fatal(packaged.stderr)
		}
	}

	return folder, filepath.Join(dir, "lobby-0.1.0.tgz")
}

func TestValuesAndSubchartsRenderAsInHelm(t *testing.T) {
	t.Parallel()

	folder, archive := umbrella(t)
	file, values := filepath.Join(t.TempDir(), "prod.yaml"), []byte("global: {drop: null}\ncold: {enabled: true, max: 1.10}")
	set, text, data := "hot.max=555000000,global.list={a,b}", "global.list[1]=7", `global.sizes=[1,2.5]`
	release := chart.Release{Name: "eu", Namespace: "games", Values: []chart.Layer{
		chart.File(file, finding.Location{}), chart.Assign(chart.SetJSON, data, finding.Location{}),
		chart.Assign(chart.Set, set, finding.Location{}), chart.Assign(chart.SetString, text, finding.Location{}),
	}}

	if err := os.WriteFile(file, values, 0o600); err != nil {
		t.Fatal(err)
	}

	for _, path := range []string{folder, archive} {
		rendersAsHelmDoes(t, chart.Request{Path: path})
		rendersAsHelmDoes(t, chart.Request{Path: path, Release: release}, "--name-template=eu", "-n", "games", "-f", file,
			"--set", set, "--set-string", text, "--set-json", data)
	}
}

func TestAValueInsideAnArchiveIsReportedAndLeftAlone(t *testing.T) {
	t.Parallel()

	folder, _ := umbrella(t)

	got := run(t, exec.Command(fleetvet(t), "check", "--fix", folder))
	if want := filepath.Join("cache-1.0.0.tgz", "values.yaml") + ":1:6: error: max 67108864 lands"; !strings.Contains(got.stdout, want) || got.stderr != "" {
		t.Errorf("want %q, got %+v", want, got)
	}
}

func TestHelmPrintsWhatAFindingSaysUntilItIsFixed(t *testing.T) {
	t.Parallel()

	dir := t.TempDir()

	if _, err := corpus.Unpack(dir); err != nil {
		t.Fatal(err)
	}

	folder := filepath.Join(dir, "helm", "topic-retention")

	piped := exec.Command(fleetvet(t), "check", "-")
	piped.Stdin = strings.NewReader(helm(t, "template", folder).stdout)

	if got := run(t, piped); !strings.Contains(got.stdout, "holds 4.32e+08") {
		t.Errorf("before: %+v", got)
	}

	if got := run(t, exec.Command(fleetvet(t), "check", "--fix", folder)); got.code != 0 {
		t.Errorf("--fix: %+v", got)
	}

	if got := helm(t, "template", folder); !strings.Contains(got.stdout, "retention.ms=432000000") {
		t.Errorf("after: %+v", got)
	}
}
