//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/internal/remote/remotetest"
)

// objectsByName makes the outputs of two tools comparable.
func objectsByName(t *testing.T, result outcome) map[string]any {
	t.Helper()

	objects := map[string]any{}

	for text := range strings.SplitSeq(result.stdout, "\n---") {
		var object map[string]any
		if err := yaml.Unmarshal([]byte(text), &object); err != nil {
			t.Fatal(err)
		}

		if metadata, isObject := object["metadata"].(map[string]any); isObject {
			name, _ := metadata["name"].(string)
			objects[name] = object
		}
	}

	if result.code != 0 || len(objects) == 0 {
		t.Fatalf("got no objects: %+v", result)
	}

	return objects
}

func TestFetchedSourcesGiveTheToolsObjects(t *testing.T) {
	server := remotetest.New(t)
	configMap := func(name, data string) string {
		return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\ndata: " + data + "\n"
	}

	for _, version := range []string{"1.0.0", "1.4.0", "2.0.0"} {
		server.AddChart(remotetest.Files{
			"Chart.yaml": "apiVersion: v2\nname: app\nversion: " + version + "\n", "values.yaml": "size: 1\n",
			"templates/cm.yaml": configMap("{{ .Release.Name }}-{{ .Chart.Name }}", `{version: "{{ .Chart.Version }}", size: "{{ .Values.size }}"}`),
		})
	}

	server.Commit("bases", remotetest.Files{
		"base/kustomization.yaml": "resources: [../common]\nnameSuffix: -base\n", "common/kustomization.yaml": "resources: [cm.yaml]\n",
		"common/cm.yaml":          configMap("common", "{a: b}"),
		"part/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\ncommonAnnotations: {part: here}\n",
	}, "v1")

	kustomize := [][]string{{"kustomize", "build", "--enable-helm"}}
	helm := [][]string{{"helm", "dependency", "update", "--plain-http"}, {"helm", "template", "release-name"}}
	wrapper := func(repository string) remotetest.Files {
		return remotetest.Files{
			"Chart.yaml":  "apiVersion: v2\nname: wrapper\nversion: 0.1.0\ndependencies:\n- {name: app, version: ^1.0.0, alias: lobby, repository: '" + repository + "'}\n",
			"values.yaml": "lobby: {size: 432000000}\n",
		}
	}

	for name, test := range map[string]struct {
		files    remotetest.Files
		commands [][]string
	}{
		"a dependency in an index":   {wrapper(server.IndexURL()), helm},
		"a dependency in a registry": {wrapper(server.RegistryURL()), helm},
		"helmCharts": {remotetest.Files{
			"kustomization.yaml": "helmCharts:\n- {name: app, releaseName: eu, version: 1.4.0, repo: '" + server.IndexURL() + "', valuesInline: {size: 7}}\n",
		}, kustomize},
		"a base, a component and files": {remotetest.Files{
			"kustomization.yaml": "namePrefix: eu-\nresources:\n- " + server.GitURL("bases") + "/base?ref=v1\n- " + server.AddFile("/releases/latest/install", []byte(configMap("loose", "{c: d}"))) +
				"\ncomponents:\n- " + server.GitURL("bases") + "//part\nconfigMapGenerator:\n- {name: board, files: ['board.json=" + server.AddFile("/board.json", []byte("{}")) + "']}\n",
		}, kustomize},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()

			for file, text := range test.files {
				if err := os.WriteFile(filepath.Join(dir, file), []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			}

			got := objectsByName(t, outputOf(t, fleetvet(t), "render", "--fetch", "--allow-host", server.Host, dir))

			var want outcome
			for _, command := range test.commands {
				want = outputOf(t, command[0], append(slices.Clone(command[1:]), dir)...)
			}

			if difference := cmp.Diff(objectsByName(t, want), got); difference != "" {
				t.Errorf("-%s +fleetvet:\n%s", test.commands[0][0], difference)
			}
		})
	}
}
