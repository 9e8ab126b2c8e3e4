package remote_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/internal/remote"
	"github.com/fleetvet/fleetvet/internal/remote/remotetest"
)

func versionsIn(t *testing.T, text string) (map[string][]string, error) {
	t.Helper()

	name := filepath.Join(t.TempDir(), "index.yaml")
	must(t, os.WriteFile(name, []byte(text), 0o600))

	return remote.VersionsIn(name)
}

func TestALargeIndexIsReadInPiecesInEachStyle(t *testing.T) {
	// Some charts have many releases and the others one. No style of the whole fits in one piece.
	entries, want := map[string][]map[string]any{}, map[string][]string{}

	for number := range 3000 {
		name, version := fmt.Sprint("chart", max(number, 999)), fmt.Sprint("1.0.", number)
		want[name] = append(want[name], version)
		entries[name] = append(entries[name], map[string]any{
			"annotations": map[string]string{"changes": "- version: 9.9.9\n\n# - x\nentries:\n  other:\n  - " + strings.Repeat("a", 2200)},
			"description": strings.Repeat("it: - wraps ", 10), "urls": []string{"a.tgz"}, "version": version,
		})
	}

	whole := map[string]any{"apiVersion": "v1", "entries": entries, "serverInfo": map[string]any{"paths": []string{"a", "b"}}}
	helm, _ := sigsyaml.Marshal(whole)
	indented, _ := yaml.Marshal(whole)
	compact, _ := json.Marshal(whole)

	for style, text := range map[string]string{
		"Helm": string(helm), "indented": "---\n" + string(indented), "JSON": string(compact),
		"Windows": "\uFEFF" + strings.ReplaceAll(string(helm), "\n", "\r\n"),
	} {
		got, err := versionsIn(t, text)
		if difference := cmp.Diff(want, got); err != nil || difference != "" {
			t.Errorf("%s: %v %.500s", style, err, difference)
		}
	}
}

func TestAnAliasMayReferToAnEarlierPiece(t *testing.T) {
	text := "apiVersion: v1\nentries:\n  app:\n  - version: &v 1.10\n" + strings.Repeat("  - version: *v\n", 10_000)

	got, err := versionsIn(t, text)
	if err != nil || len(got["app"]) != 10_001 || got["app"][10_000] != "1.10" {
		t.Errorf("got %d versions: %v", len(got["app"]), err)
	}
}

func TestAnIndexLeadsToItsArchives(t *testing.T) {
	server := remotetest.New(t)
	server.AddChart(chart("1.0.0+a"))
	server.AddFile("/index.yaml", fmt.Appendf(nil, `apiVersion: v1
entries:
  relative: [null, {version: 1.0.0, urls: [charts/app-1.0.0+a.tgz]}]
  absolute: [{version: 1.0.0, urls: ["%s/app-1.0.0+a.tgz"]}]
  registry: [{version: 1.0.0+a, urls: ["%s/app:1.0.0_a"]}]
  lost: [{version: 1.0.0, urls: [lost.tgz]}]
  local: [{version: 1.0.0, urls: ["file:///app.tgz"]}]
  empty: [{version: 1.0.0}]
`, server.IndexURL(), server.RegistryURL()))

	store := online(server, t.TempDir())

	for _, name := range []string{"relative", "absolute", "registry"} {
		wantFiles(t, store, remote.Source{URL: server.URL + "/", Chart: name}, chart("1.0.0+a"))
	}

	for name, text := range map[string]string{"lost": "404 Not Found", "local": "unsupported protocol", "empty": "no URL"} {
		_ = wantError(t, store, remote.Source{URL: server.URL, Chart: name}, nil, text)
	}

	_ = wantError(t, store, remote.Source{URL: server.URL, Chart: "other"}, remote.ErrNotFound, "no such chart")
	_ = wantError(t, store, remote.Source{URL: server.URL, Chart: "relative", Range: "latest"}, remote.ErrNotFound, "nor a semver range")

	if got := server.Requests("index.yaml"); got != 1 {
		t.Errorf("got %d requests for the index", got)
	}
}

func TestWhatTheServerHasDroppedIsForgotten(t *testing.T) {
	server, dir := remotetest.New(t), t.TempDir()
	server.AddChart(chart("1.0.0"))

	source := sources(server, "1.x")["index"]
	wantFiles(t, online(server, dir), source, chart("1.0.0"))

	server.AddFile("/charts/index.yaml", []byte("<html>"))
	_ = wantError(t, online(server, dir), source, nil, "not a chart index")
	wantFiles(t, offline(dir), source, chart("1.0.0"))

	server.AddFile("/charts/index.yaml", []byte("apiVersion: v1\nentries: {}"))
	_ = wantError(t, online(server, dir), source, remote.ErrNotFound, "")
	_ = wantError(t, offline(dir), source, remote.ErrNotCached, "")
}
