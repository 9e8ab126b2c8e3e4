//go:build e2e

package e2e

import (
	"strings"
	"testing"
)

func TestRenderAndCheckAgreeWithKustomizeAndHelm(t *testing.T) {
	offline(t, func(t *testing.T) {
		t.Helper()

		cases, server := readSuite(t, "helm_charts"), startClusterWithEveryNamespace(t)

		cases.each(t, func(t *testing.T, test scenario) string {
			t.Helper()

			// A list cannot be merged, so a scenario gives the one entry of helmCharts as an object.
			kustomization := merged(fields{"helmCharts": fields{"name": "site", "releaseName": "arena"}}, test.Spec)
			kustomization["helmCharts"] = []any{kustomization["helmCharts"]}

			repo := newRepository(t, cases.files, test.Files, map[string]string{"app/kustomization.yaml": toYAML(t, kustomization)})

			built := run(t, commandIn(t, repo.dir, tool(t, "kustomize"), "build", "--enable-helm", "--helm-command", tool(t, "helm"), "app"))

			last := built
			if built.code == 0 {
				last = server.kubectl(t, built.stdout, "create", "--dry-run=server", "-f", "-")
			}

			var failure string
			if last.code != 0 {
				failure = last.stderr
			}

			repo.agrees(t, "app\n", strings.Split(built.stdout, "\n---\n"), failure)

			return failure
		})
	})
}
