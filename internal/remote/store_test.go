package remote_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetvet/fleetvet/internal/remote"
	"github.com/fleetvet/fleetvet/internal/remote/remotetest"
)

// TestMain keeps the user's credentials and proxies away from the tests.
func TestMain(m *testing.M) {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if strings.HasSuffix(strings.ToLower(name), "_proxy") || strings.HasPrefix(name, "GIT_") || strings.HasPrefix(name, "HELM_") {
			_ = os.Unsetenv(name)
		}
	}

	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "DOCKER_CONFIG"} {
		_ = os.Setenv(name, filepath.Join(os.TempDir(), "fleetvet-no-such-home"))
	}

	_ = os.Setenv("GIT_CONFIG_NOSYSTEM", "1")

	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()

	if err != nil {
		t.Fatal(err)
	}
}

func chart(version string) remotetest.Files {
	return remotetest.Files{
		"Chart.yaml":        "apiVersion: v2\nname: app\nversion: " + version + "\n",
		"templates/cm.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: app\ndata:\n  version: '{{ .Chart.Version }}'\n",
	}
}

// publish adds a version of the chart to the index, the registry and git.
func publish(server *remotetest.Server, versions ...string) {
	for _, version := range versions {
		server.AddChart(chart(version))
		server.Commit("app", chart(version), version)
	}
}

// sources name a range of the chart in each protocol.
func sources(server *remotetest.Server, versions string) map[string]remote.Source {
	return map[string]remote.Source{
		"index":    {Kind: remote.Index, URL: server.IndexURL(), Chart: "app", Range: versions},
		"registry": {Kind: remote.OCI, URL: server.RegistryURL() + "/app", Range: versions},
		"git":      {Kind: remote.Git, URL: server.GitURL("app"), Range: versions},
	}
}

func online(server *remotetest.Server, dir string) *remote.Store {
	return remote.New(server.Options(dir)).Impatient()
}

func offline(dir string) *remote.Store { return remote.New(remote.Options{Dir: dir}) }

func wantFiles(t *testing.T, store *remote.Store, source remote.Source, want remotetest.Files) remote.Fetched {
	t.Helper()

	fetched, err := store.Get(t.Context(), source)
	must(t, err)

	if difference := cmp.Diff(want, remotetest.Folder(t, fetched.Path)); difference != "" {
		t.Errorf("%s (-want +got):\n%s", source, difference)
	}

	return fetched
}

// wantError also requires that the error is of no other kind than the given one, which may be nil.
func wantError(t *testing.T, store *remote.Store, source remote.Source, kind error, text string) error {
	t.Helper()

	_, err := store.Get(t.Context(), source)
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("%s: got %v, want an error with %q", source, err, text)
	}

	for _, other := range []error{remote.ErrNotCached, remote.ErrNotFound, remote.ErrRefused} {
		if errors.Is(err, other) != errors.Is(kind, other) {
			t.Errorf("got %v, want an error of the kind %v", err, kind)
		}
	}

	return err
}

func TestRangesResolveAlikeInEachProtocol(t *testing.T) {
	server := remotetest.New(t)
	publish(server, "1.2.0", "1.10.0", "1.9.0", "2.0.0+build.1", "v2.1.0", "3.0.0-rc.1")

	store := online(server, t.TempDir())

	for versions, want := range map[string]string{
		"1.2.0": "1.2.0", "1.x": "1.10.0", "~1.9": "1.9.0", "*": "v2.1.0", ">=0.0.0-0": "3.0.0-rc.1",
		"2.0.0+build.1": "2.0.0+build.1", "2.0.0": "2.0.0+build.1", "2.1.0": "v2.1.0", "v1.2.0": "1.2.0",
	} {
		for _, source := range sources(server, versions) {
			if got := wantFiles(t, store, source, chart(want)); got.Version != want || !strings.HasPrefix(got.Path, store.Root()+"/") {
				t.Errorf("%s: got %+v, want version %s below %s", source, got, want, store.Root())
			}
		}
	}

	for _, source := range sources(server, "9.9.9") {
		_ = wantError(t, store, source, remote.ErrNotFound, "the highest is 3.0.0-rc.1")
	}

	wantFiles(t, store, sources(server, "")["index"], chart("v2.1.0"))

	filtered := sources(server, "*")["registry"]
	filtered.Filter = `^1\.\d\.`
	wantFiles(t, store, filtered, chart("1.9.0"))
}

func TestOneDownloadServesEverySourceThatResolvesToIt(t *testing.T) {
	server := remotetest.New(t)
	publish(server, "1.0.0")

	store := online(server, t.TempDir())

	var group sync.WaitGroup

	for _, versions := range []string{"1.0.0", "1.0.0", "1.x", "*", "*"} {
		for _, source := range sources(server, versions) {
			group.Go(func() {
				if _, err := store.Get(t.Context(), source); err != nil {
					t.Error(err)
				}
			})
		}
	}

	group.Wait()

	for _, part := range []string{"index.yaml", ".tgz", "/blobs/"} {
		if got := server.Requests(part); got != 1 {
			t.Errorf("got %d requests for %s, want 1", got, part)
		}
	}

	if got := store.Resolved(); len(got) != 9 || !got[0].Downloaded || got[0].Source.String() != server.IndexURL()+" app *" {
		t.Errorf("got %+v", got)
	}
}

func TestAMovableSourceIsResolvedAtEachFetch(t *testing.T) {
	server, dir := remotetest.New(t), t.TempDir()
	publish(server, "1.0.0")

	for _, source := range sources(server, "1.x") {
		_ = wantError(t, offline(dir), source, remote.ErrNotCached, "not in the cache")
		wantFiles(t, online(server, dir), source, chart("1.0.0"))

		again := online(server, dir)
		if wantFiles(t, again, source, chart("1.0.0")); again.Resolved()[0].Downloaded {
			t.Errorf("%s was downloaded again", source)
		}
	}

	publish(server, "1.1.0")

	for _, source := range sources(server, "1.x") {
		before := server.Requests("")
		if wantFiles(t, offline(dir), source, chart("1.0.0")); server.Requests("") != before {
			t.Errorf("%s made a request without Fetch", source)
		}

		wantFiles(t, online(server, dir), source, chart("1.1.0"))
		wantFiles(t, offline(dir), source, chart("1.1.0"))
	}
}
