//go:build e2e

package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fluxcd/pkg/sourceignore"
)

// No Flux controller runs. The flux command has the controller's generator and substitution, and flux diff has its server-side dry run.
func TestRenderAndCheckAgreeWithFlux(t *testing.T) {
	offline(t, func(t *testing.T) {
		t.Helper()

		cases, server := readSuite(t, "flux"), startClusterWithEveryNamespace(t)

		// The command holds the manifests of its own version.
		install := strings.Split(mustRunIn(t, "", tool(t, "flux"), "install", "--export"), "\n---\n")
		server.installCRDs(t, slices.DeleteFunc(install, func(object string) bool {
			return !strings.Contains(object, "\nkind: CustomResourceDefinition\n")
		})...)
		server.mustApply(t, cases.files["clusters/variables.yaml"])

		cases.each(t, func(t *testing.T, test scenario) string {
			t.Helper()

			spec := merged(fields{"interval": "10m", "prune": true, "sourceRef": fields{"kind": "GitRepository", "name": "flux-system"}}, test.Spec)
			repo := newRepository(t, cases.files, test.Files, map[string]string{"clusters/lobby.yaml": toYAML(t, fields{
				"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization",
				"metadata": fields{"name": "lobby", "namespace": "flux-system"}, "spec": spec,
			})})

			path, _ := spec["path"].(string)
			objects, failure := server.buildWithFlux(t, repo, "clusters/lobby.yaml", path)
			repo.agrees(t, "Kustomization ", objects, failure)

			return failure
		})
	})
}

// buildWithFlux returns the objects of the Kustomization lobby in a file, or why they would not be applied.
func (c cluster) buildWithFlux(t *testing.T, repo repository, file, path string) (objects []string, failure string) {
	t.Helper()

	file = filepath.Join(repo.dir, file)
	if admitted := c.kubectl(t, "", "create", "-f", file); admitted.code != 0 {
		return nil, admitted.stderr
	}

	defer c.kubectl(t, "", "delete", "--wait=false", "-f", file)

	// The controller builds from an artifact. Any pattern of .sourceignore replaces the default ones.
	ignored := strings.Join([]string{sourceignore.ExcludeExt, sourceignore.ExcludeCI, sourceignore.ExcludeExtra}, ",")
	if patterns := strings.Fields(repo.files[sourceignore.IgnoreFile]); len(patterns) > 0 {
		ignored = strings.Join(patterns, ",")
	}

	dir, artifact := t.TempDir(), filepath.Join(t.TempDir(), "source.tgz")
	mustRunIn(t, repo.dir, tool(t, "flux"), "build", "artifact", "--path", ".", "--output", artifact, "--ignore-paths", sourceignore.ExcludeVCS+","+ignored)
	mustRunIn(t, dir, tool(t, "tar"), "-xzf", artifact)

	// The controller substitutes strictly from version 1.9.
	flux := func(args ...string) outcome {
		return run(t, commandIn(t, dir, tool(t, "flux"), append(args, "kustomization", "lobby", "--kustomization-file", file,
			"--path", filepath.Join(dir, path), "--strict-substitute",
			"--kubeconfig", c.kubeconfig, "--cache-dir", filepath.Join(filepath.Dir(c.kubeconfig), "cache"))...))
	}

	built := flux("build")
	if built.code != 0 {
		return nil, built.stderr
	}

	// Exit code 1 says that the objects would be created.
	if applied := flux("diff", "--progress-bar=false"); applied.code > 1 {
		return nil, applied.stderr
	}

	return strings.Split(built.stdout, "\n---\n"), ""
}
