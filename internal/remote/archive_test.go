package remote_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fleetvet/fleetvet/internal/remote"
	"github.com/fleetvet/fleetvet/internal/remote/remotetest"
)

type zeros struct{}

func (zeros) Read(buffer []byte) (int, error) {
	clear(buffer)

	return len(buffer), nil
}

// serveArchive serves a chart with an empty Chart.yaml and further entries, which are filled with zeros.
func serveArchive(t *testing.T, server *remotetest.Server, headers ...tar.Header) remote.Source {
	t.Helper()

	var out bytes.Buffer

	zipper, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	archive := tar.NewWriter(zipper)

	for _, header := range append(headers, tar.Header{Name: "app/Chart.yaml"}) {
		must(t, archive.WriteHeader(&header))
		_, err := io.CopyN(archive, zeros{}, header.Size)
		must(t, err)
	}

	must(t, archive.Close())
	must(t, zipper.Close())

	return remote.Source{Kind: remote.File, URL: server.AddFile("/app.tgz", out.Bytes())}
}

func symlink(name, destination string) tar.Header {
	return tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: destination}
}

func TestAnArchiveStaysInItsFolder(t *testing.T) {
	server, outside := remotetest.New(t), t.TempDir()
	secret := filepath.Join(outside, "secret")
	must(t, os.WriteFile(secret, []byte("secret"), 0o600))

	for _, name := range []string{"app/../x", `app\..\x`, "app/" + outside + "/x", "app/" + strings.Repeat("a/", 100) + "x"} {
		_ = wantError(t, online(server, t.TempDir()), serveArchive(t, server, tar.Header{Name: name}), nil, "outside its folder")
	}

	_ = wantError(t, online(server, t.TempDir()), serveArchive(t, server, symlink("app/out", outside), tar.Header{Name: "app/out/x"}), nil, "exists")

	if written, _ := os.ReadDir(outside); len(written) != 1 {
		t.Errorf("got %v", written)
	}

	wantFiles(t, online(server, t.TempDir()), serveArchive(t, server,
		symlink("app/absolute", secret), symlink("app/up", ".."), symlink("app/chain", "absolute"), symlink("app/loop", "loop"),
		symlink("app/a/b/kept", "../../data"), tar.Header{Name: "app/data", Size: 1, Mode: 0o4777},
		tar.Header{Typeflag: tar.TypeLink, Name: "app/hard", Linkname: secret}, tar.Header{Typeflag: tar.TypeFifo, Name: "app/pipe"},
		tar.Header{Name: "app/.git/config"}, tar.Header{Name: "app/.helmignore"},
	), remotetest.Files{"Chart.yaml": "", "data": "\x00", "a/b/kept": "\x00"})
}

func TestSizesAreLimited(t *testing.T) {
	server := remotetest.New(t)
	bomb := serveArchive(t, server, tar.Header{Name: "app/a", Size: 60 << 20}, tar.Header{Name: "app/b", Size: 60 << 20})
	_ = wantError(t, online(server, t.TempDir()), bomb, nil, "limit of 100 MiB")

	var folders []tar.Header
	for number := range 4000 {
		folders = append(folders, tar.Header{Typeflag: tar.TypeDir, Name: fmt.Sprint("app/", number, strings.Repeat("/a", 60))})
	}

	_ = wantError(t, online(server, t.TempDir()), serveArchive(t, server, folders...), nil, "limit of 200000 files and folders")

	failFirst(server, 1, "", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.Copy(w, zeros{}) })
	_ = wantError(t, online(server, t.TempDir()), sources(server, "")["index"], nil, "limit of 100 MiB")
}

func TestAFileIsKeptAsItIs(t *testing.T) {
	server := remotetest.New(t)
	store := online(server, t.TempDir())

	for path, name := range map[string]string{"/v1/install.yaml": "install.yaml", "/": "file", "/a/..": "file"} {
		fetched, err := store.Get(t.Context(), remote.Source{Kind: remote.File, URL: server.AddFile(path, []byte(path)) + "?raw=1"})
		must(t, err)

		if data, _ := os.ReadFile(fetched.Path); string(data) != path || filepath.Base(fetched.Path) != name {
			t.Errorf("%s: got %q in %s", path, data, fetched.Path)
		}
	}

	_ = wantError(t, store, remote.Source{Kind: remote.File, URL: server.AddFile("/a.tgz", []byte("<html>"))}, nil, "not a gzipped archive")
	_ = wantError(t, store, remote.Source{Kind: remote.File, URL: server.AddFile("/b.tgz", remotetest.Archive("", chart("1.0.0")))}, nil, "no Chart.yaml")
}
