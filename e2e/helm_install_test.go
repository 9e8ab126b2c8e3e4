//go:build e2e

package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fleetvet/fleetvet/internal/corpus"
)

func TestHelmInstallDoesWhatTheRulesSay(t *testing.T) {
	t.Parallel()

	dir, server := t.TempDir(), startCluster(t)

	if _, err := corpus.Unpack(dir); err != nil {
		t.Fatal(err)
	}

	// Refusal is a part of Helm's error. Without one, Helm succeeds and leaves so many ConfigMaps.
	for _, test := range []struct {
		chart, rule, refusal string
		configMaps           int
	}{
		{chart: "api-v9", rule: "helm/render", refusal: "unsupported chart version"},
		{chart: "crds-empty", rule: "helm/install", refusal: "failed to install CRD"},
		{chart: "generate-name", rule: "helm/server-side-apply", refusal: "name"},
		{chart: "output-fragment", rule: "rendered/not-object", refusal: "apiVersion not set"},
		{chart: "release-too-large", rule: "helm/install", refusal: "1048576"},
		{chart: "ssa-port-twice", rule: "helm/server-side-apply", refusal: "duplicate entries"},
		{chart: "hook-unknown", rule: "helm/unknown-hook"},
		{chart: "lookup-required", rule: "helm/unchecked", configMaps: 1},
		{chart: "twice", rule: "across/duplicate-object", configMaps: 1},
	} {
		t.Run(test.chart, func(t *testing.T) {
			chart := filepath.Join(dir, "helm-install", test.chart)

			if got := run(t, exec.Command(fleetvet(t), "check", chart)); !strings.Contains(got.stdout, "["+test.rule+"]") {
				t.Errorf("want %s, got %+v", test.rule, got)
			}

			installed := run(t, exec.CommandContext(t.Context(), tool(t, "helm"), "install", "r", chart,
				"--kubeconfig", server.kubeconfig, "--namespace", test.chart, "--create-namespace"))
			if (installed.code != 0) != (test.refusal != "") || !strings.Contains(installed.stderr, test.refusal) {
				t.Fatalf("want the refusal %q, got %+v", test.refusal, installed)
			}

			if test.refusal != "" {
				return
			}

			if left := server.kubectl(t, "", "get", "configmaps", "-n", test.chart, "-o", "name"); len(strings.Fields(left.stdout)) != test.configMaps {
				t.Errorf("want %d ConfigMaps, got %+v", test.configMaps, left)
			}
		})
	}
}
