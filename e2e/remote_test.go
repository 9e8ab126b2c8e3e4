//go:build e2e

package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetvet/fleetvet/internal/remote"
	"github.com/fleetvet/fleetvet/internal/remote/remotetest"
)

// outputOf runs a tool without the user's configuration and proxies.
func outputOf(t *testing.T, name string, args ...string) outcome {
	t.Helper()

	command := exec.Command(tool(t, name), args...)
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}

	return run(t, command)
}

func TestVersionsResolveAsInHelm(t *testing.T) {
	server := remotetest.New(t)

	for _, version := range []string{"0.9.0", "1.2.0", "1.10.0", "1.9.0", "1.11.0-rc.1", "2.0.0+build.1", "3.0.0-rc.1"} {
		server.AddChart(remotetest.Files{
			"Chart.yaml":        "apiVersion: v2\nname: app\nversion: " + version + "\n",
			".helmignore":       "*.yaml\n",
			"templates/cm.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: v{{ .Chart.Version | replace \"+\" \"-\" }}\n",
		})
	}

	store := remote.New(server.Options(t.TempDir()))

	for _, versions := range []string{"1.2.0", "2.0.0+build.1", "1.x", "~1.9", "^0.9.0", ">=1.0.0 <2.0.0-0", "*", ">=0.0.0-0", "1.2.1", "4.x"} {
		for args, source := range map[string]remote.Source{
			"app --repo " + server.IndexURL():          {Kind: remote.Index, URL: server.IndexURL(), Chart: "app", Range: versions},
			server.RegistryURL() + "/app --plain-http": {Kind: remote.OCI, URL: server.RegistryURL() + "/app", Range: versions, MediaType: remote.ChartLayer},
		} {
			want := outputOf(t, "helm", append([]string{"template", "app", "--version", versions}, strings.Fields(args)...)...)

			fetched, err := store.Get(t.Context(), source)
			if errors.Is(err, remote.ErrNotFound) && want.code != 0 {
				continue
			} else if err != nil || want.code != 0 {
				t.Fatalf("%s: got %v, and from helm %+v", source, err, want)
			}

			// Helm first says what it has pulled.
			_, objects, _ := strings.Cut(want.stdout, "---\n")
			if difference := cmp.Diff("---\n"+objects, outputOf(t, "helm", "template", "app", fetched.Path).stdout); difference != "" {
				t.Errorf("%s (-helm +fetched):\n%s", source, difference)
			}
		}
	}
}

func TestGitRefsResolveAsInKustomize(t *testing.T) {
	server := remotetest.New(t)
	base := func(name string) remotetest.Files {
		return remotetest.Files{
			"base/kustomization.yaml": "resources: [cm.yaml]\n", ".gitattributes": "cm.yaml export-ignore\n",
			"base/cm.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n",
		}
	}

	first := server.Commit("bases", base("first"))
	server.Commit("bases", base("tagged"), "v1")
	server.Commit("bases", base("last"))
	server.Git("bases", "branch", "v1", first)

	store := remote.New(server.Options(t.TempDir()))

	for _, ref := range []string{"", "main", "v1", "refs/heads/v1", first} {
		source := remote.Source{Kind: remote.Git, URL: server.GitURL("bases"), Ref: ref}
		want := outputOf(t, "kustomize", "build", source.URL+"//base?ref="+ref)

		fetched, err := store.Get(t.Context(), source)
		if err != nil || want.code != 0 {
			t.Fatalf("%s: got %v, and from kustomize %+v", source, err, want)
		}

		if difference := cmp.Diff(want.stdout, outputOf(t, "kustomize", "build", filepath.Join(fetched.Path, "base")).stdout); difference != "" {
			t.Errorf("%s (-kustomize +fetched):\n%s", source, difference)
		}
	}
}
