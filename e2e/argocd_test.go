//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"
)

func TestRenderAndCheckAgreeWithArgoCD(t *testing.T) {
	offline(t, func(t *testing.T) {
		t.Helper()

		cases := readSuite(t, "argocd")
		argo := startArgoCD(t, cases.files["argocd/clusters.yaml"])

		cases.each(t, func(t *testing.T, test scenario) string {
			t.Helper()

			repo := newRepository(t, cases.files, test.Files, map[string]string{"argocd/lobby.yaml": toYAML(t, argoDeclaration(test))})

			return argo.compare(t, repo, repo.files["argocd/settings.yaml"]+"\n---\n"+repo.files["argocd/lobby.yaml"])
		})
	})
}

// compare deploys the declarations, holds fleetvet to the outcome, and returns Argo CD's errors.
func (a argoCD) compare(t *testing.T, repo repository, declarations string) string {
	t.Helper()

	// Argo CD clones a copy, which names itself by a file URL.
	remote := t.TempDir()
	url := "file://" + remote

	repo.writeTo(t, remote, url)
	git(t, remote, "add", "--force", ".")
	git(t, remote, "commit", "--message=Deploy")

	sent, failures := a.deploy(t, strings.ReplaceAll(declarations, repositoryURL, url))
	for i := range sent {
		sent[i] = strings.ReplaceAll(sent[i], url, repositoryURL)
	}

	// The Namespace of CreateNamespace=true is not in the repository, and Argo CD does not track it.
	sent = slices.DeleteFunc(sent, func(object string) bool {
		return strings.Contains(object, `"kind":"Namespace"`) && !strings.Contains(object, "tracking-id")
	})

	failure := strings.Join(failures, "\n")
	repo.agrees(t, "Application ", sent, failure)

	return failure
}

// argoDeclaration returns the scenario's Application, or the ApplicationSet that has it as its template.
func argoDeclaration(test scenario) fields {
	spec := fields{"project": "default", "destination": fields{"name": "in-cluster", "namespace": "games"}}
	if test.Spec["sources"] == nil {
		spec["source"] = fields{"repoURL": repositoryURL}
	}

	kind, spec := "Application", merged(spec, test.Spec)
	if len(test.Set) > 0 {
		kind, spec = "ApplicationSet", merged(fields{"template": fields{"spec": spec}}, test.Set)
	}

	return fields{"apiVersion": "argoproj.io/v1alpha1", "kind": kind, "metadata": fields{"name": "lobby", "namespace": "argocd"}, "spec": spec}
}
