package remote_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/opencontainers/go-digest"

	"github.com/fleetvet/fleetvet/internal/remote"
	"github.com/fleetvet/fleetvet/internal/remote/remotetest"
)

func TestAnArtifactIsFoundByTagOrDigest(t *testing.T) {
	server, dir := remotetest.New(t), t.TempDir()
	first, second := remotetest.Files{"apps/a.yaml": "a: 1"}, remotetest.Files{"apps/a.yaml": "a: 2"}
	source := remote.Source{Kind: remote.OCI, URL: server.RegistryURL() + "/fleet"}

	id := server.AddArtifact("fleet", "latest", first)
	if got := wantFiles(t, online(server, dir), source, first); got.Digest != id || got.Version != "latest" {
		t.Errorf("got %+v, want latest at %s", got, id)
	}

	server.AddArtifact("fleet", "latest", second)
	server.AddArtifact("fleet", "20240101", second)
	server.AddArtifact("fleet", "0.1.0", first)

	store := online(server, dir)
	wantFiles(t, store, source, second)
	wantFiles(t, store, remote.Source{Kind: remote.OCI, URL: source.URL, Digest: id, Ref: "latest"}, first)
	wantFiles(t, store, remote.Source{Kind: remote.OCI, URL: source.URL, Range: "*", Ref: "latest"}, first)
	wantFiles(t, store, remote.Source{Kind: remote.OCI, URL: source.URL + ":20240101", Range: "*"}, second)
	wantFiles(t, store, remote.Source{Kind: remote.OCI, URL: source.URL + ":latest@" + id}, first)
	wantFiles(t, store, remote.Source{Kind: remote.OCI, URL: source.URL, Range: "9.9.9@" + id}, first)
	wantFiles(t, store, remote.Source{Kind: remote.OCI, URL: server.URL + "/charts/fleet", Ref: "20240101"}, second)

	_ = wantError(t, store, remote.Source{Kind: remote.OCI, URL: source.URL, Ref: "none"}, remote.ErrNotFound, "no such tag")
	_ = wantError(t, store, remote.Source{Kind: remote.OCI, URL: source.URL, Digest: digest.FromString("").String()}, remote.ErrNotFound, "no such tag")
	_ = wantError(t, store, remote.Source{Kind: remote.OCI, URL: source.URL, MediaType: remote.ChartLayer}, nil, "no layer of")
}

func TestTheMediaTypeSelectsALayer(t *testing.T) {
	server := remotetest.New(t)
	server.AddChart(chart("1.0.0"))

	archive := remotetest.Archive("app/", chart("1.0.0"))
	server.AddFile("/v2/charts/app/manifests/signed", fmt.Appendf(nil, `{"layers": [{"mediaType": "provenance"}, {"mediaType": %q, "digest": %q, "size": %d}]}`,
		remote.ChartLayer, digest.FromBytes(archive), len(archive)))

	source := remote.Source{Kind: remote.OCI, URL: server.RegistryURL() + "/app", Ref: "signed"}
	_ = wantError(t, online(server, t.TempDir()), source, nil, "lists the digest")

	source.MediaType = remote.ChartLayer
	wantFiles(t, online(server, t.TempDir()), source, chart("1.0.0"))
}

func TestEachDigestIsVerified(t *testing.T) {
	server := remotetest.New(t)
	id, archive := server.AddChart(chart("1.0.0")), remotetest.Archive("app/", chart("1.0.0"))

	// gzip ignores the time in its header, so this archive is sound and of the same size.
	path := "/v2/charts/app/blobs/" + digest.FromBytes(archive).String()
	archive[4]++
	server.AddFile(path, archive)
	server.AddFile("/charts/app-1.0.0.tgz", archive)

	for _, protocol := range []string{"index", "registry"} {
		dir, source := t.TempDir(), sources(server, "1.0.0")[protocol]
		_ = wantError(t, online(server, dir), source, nil, "has the digest "+digest.FromBytes(archive).String())
		_ = wantError(t, offline(dir), source, remote.ErrNotCached, "")
	}

	failFirst(server, 1, "/manifests/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Docker-Content-Digest", id)
		fmt.Fprint(w, `{"layers": []}`)
	})

	_ = wantError(t, online(server, t.TempDir()), remote.Source{Kind: remote.OCI, URL: server.RegistryURL() + "/app", Digest: id}, nil, "mismatched digest")
}

func TestARepositoryThatIsNotShownMayOnlyBePrivate(t *testing.T) {
	server := remotetest.New(t)

	for _, status := range []int{http.StatusOK, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound} {
		failFirst(server, 100, "", func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, strings.Repeat("Please log in. ", status%2), status)
		})

		for _, versions := range []string{"1.0.0", "1.x"} {
			for _, source := range sources(server, versions) {
				_ = wantError(t, online(server, t.TempDir()), source, nil, "")
			}
		}
	}
}
