//go:build unix

package remote_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/fleetvet/fleetvet/internal/remote"
	"github.com/fleetvet/fleetvet/internal/remote/remotetest"
)

func TestADamagedEntryIsNeverUsed(t *testing.T) {
	server := remotetest.New(t)
	server.AddChart(chart("1.0.0"))

	source := sources(server, "1.0.0")["index"]

	editRecords := func(edit func(string) string) func(string) error {
		return func(tree string) (err error) {
			names, _ := filepath.Glob(tree + "/../../records/*")
			for _, name := range names {
				data, _ := os.ReadFile(name)
				err = cmp.Or(err, os.WriteFile(name, []byte(edit(string(data))), 0o600))
			}

			return err
		}
	}

	replaceByLink := func(name string) error {
		outside := filepath.Join(t.TempDir(), "moved")

		return errors.Join(os.Rename(name, outside), os.Symlink(outside, name))
	}

	for name, damage := range map[string]func(tree string) error{
		"changed file": func(tree string) error {
			return os.WriteFile(tree+"/Chart.yaml", []byte(chart("6.6.6")["Chart.yaml"]), 0o600)
		},
		"added file":     func(tree string) error { return os.WriteFile(tree+"/templates/more.yaml", nil, 0o600) },
		"renamed file":   func(tree string) error { return os.Rename(tree+"/templates/cm.yaml", tree+"/templates/_cm.yaml") },
		"missing file":   func(tree string) error { return os.Remove(tree + "/templates/cm.yaml") },
		"pipe":           func(tree string) error { return syscall.Mkfifo(tree+"/values.yaml", 0o600) },
		"linked file":    func(tree string) error { return replaceByLink(tree + "/Chart.yaml") },
		"linked tree":    replaceByLink,
		"missing tree":   os.RemoveAll,
		"empty record":   editRecords(func(string) string { return "" }),
		"changed record": editRecords(func(text string) string { return strings.Replace(text, "1.0.0", "1.0.1", 1) }),
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			must(t, damage(wantFiles(t, online(server, dir), source, chart("1.0.0")).Path))

			_ = wantError(t, offline(dir), source, remote.ErrNotCached, "damaged")
			wantFiles(t, online(server, dir), source, chart("1.0.0"))
			wantFiles(t, offline(dir), source, chart("1.0.0"))
		})
	}
}

func TestAPinnedSourceNeedsNoRequestAndNoWrite(t *testing.T) {
	server, dir := remotetest.New(t), t.TempDir()
	pinned := []remote.Source{
		sources(server, "1.0.0")["index"],
		sources(server, "1.0.0")["registry"],
		{Kind: remote.OCI, URL: server.RegistryURL() + "/app", Digest: server.AddChart(chart("1.0.0")), Range: "9.x", Ref: "none"},
		{Kind: remote.Git, URL: server.GitURL("app"), Ref: server.Commit("app", chart("1.0.0"))},
	}

	for _, source := range pinned {
		wantFiles(t, online(server, dir), source, chart("1.0.0"))
	}

	// Root may write anywhere, so a write is seen by its time.
	before, past := server.Requests(""), time.Unix(1e9, 0)
	must(t, filepath.WalkDir(dir, func(name string, _ fs.DirEntry, err error) error { return cmp.Or(err, os.Chtimes(name, past, past)) }))

	for _, source := range pinned {
		wantFiles(t, online(server, dir), source, chart("1.0.0"))
		wantFiles(t, offline(dir), source, chart("1.0.0"))
	}

	must(t, filepath.Walk(dir, func(name string, info fs.FileInfo, err error) error {
		if err == nil && !info.ModTime().Equal(past) {
			t.Errorf("%s was written", name)
		}

		return err
	}))

	if got := server.Requests("") - before; got != 0 {
		t.Errorf("got %d requests", got)
	}
}

func TestTheCacheIsFoundThroughALinkAndAfterAMove(t *testing.T) {
	server, top := remotetest.New(t), t.TempDir()
	server.AddChart(chart("1.0.0"))
	must(t, errors.Join(os.Mkdir(top+"/real", 0o700), os.Symlink("real", top+"/link")))

	source, store := sources(server, "*")["index"], online(server, top+"/link/new")
	if got := wantFiles(t, store, source, chart("1.0.0")).Path; !strings.HasPrefix(got, store.Root()) || !strings.Contains(got, "/real/new/") {
		t.Errorf("got %s, and the root %s", got, store.Root())
	}

	must(t, os.Rename(top+"/real/new", top+"/moved"))
	wantFiles(t, offline(top+"/moved"), source, chart("1.0.0"))

	_ = wantError(t, offline(""), source, remote.ErrNotCached, "")
	_ = wantError(t, online(server, ""), source, nil, "--cache-dir")
}

func TestALinkInTheCacheLeadsNoWriteOutOfIt(t *testing.T) {
	server, dir, outside := remotetest.New(t), t.TempDir(), t.TempDir()
	server.AddChart(chart("1.0.0"))
	must(t, os.Symlink(outside, offline(dir).Root()))

	_ = wantError(t, online(server, dir), sources(server, "*")["index"], nil, "behind a link")

	if written, _ := os.ReadDir(outside); len(written) != 0 {
		t.Errorf("got %v", written)
	}
}

// run is another process that fetches each protocol's chart.
func run(t *testing.T, server *remotetest.Server, dir, shell string) *exec.Cmd {
	t.Helper()

	command := exec.CommandContext(t.Context(), "sh", "-c", shell+`exec "$0"`, os.Args[0])
	command.Env = append(os.Environ(), "FLEETVET_TEST_SERVER="+server.Host, "FLEETVET_CACHE="+dir)

	return command
}

func init() {
	host := os.Getenv("FLEETVET_TEST_SERVER")
	if host == "" {
		return
	}

	server, status := &remotetest.Server{URL: "http://" + host, Host: host}, 0

	for _, source := range sources(server, "1.0.0") {
		if _, err := online(server, remote.DefaultDir()).Get(context.Background(), source); err != nil {
			fmt.Println(err)

			status = 3
		}
	}

	os.Exit(status)
}

func TestRunsAtOnceShareACache(t *testing.T) {
	server, dir := remotetest.New(t), t.TempDir()
	publish(server, "1.0.0")

	var runs []*exec.Cmd

	for range 6 {
		command := run(t, server, dir, "")
		command.Stdout = t.Output()
		runs = append(runs, command)
		must(t, command.Start())
	}

	for _, command := range runs {
		must(t, command.Wait())
	}

	for _, source := range sources(server, "1.0.0") {
		wantFiles(t, offline(dir), source, chart("1.0.0"))
	}

	if trees, _ := os.ReadDir(offline(dir).Root() + "/trees"); len(trees) != 1 {
		t.Errorf("got %v, want one tree for the one content", trees)
	}
}

func TestAKilledRunLeavesNothingThatIsUsed(t *testing.T) {
	server, dir := remotetest.New(t), t.TempDir()
	publish(server, "1.0.0")

	downloading := make(chan bool)
	failFirst(server, 1, ".tgz", func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(remotetest.Archive("app/", chart("1.0.0"))[:50])
		_ = http.NewResponseController(w).Flush()

		close(downloading)
		<-r.Context().Done()
	})

	command := run(t, server, dir, "")
	must(t, command.Start())
	<-downloading
	must(t, command.Process.Kill())

	_ = command.Wait()

	source := sources(server, "1.0.0")["index"]
	_ = wantError(t, offline(dir), source, remote.ErrNotCached, "")

	leftovers, _ := filepath.Glob(offline(dir).Root() + "/work/*")
	if len(leftovers) != 1 {
		t.Fatalf("got %v, want the killed download", leftovers)
	}

	must(t, os.Chtimes(leftovers[0], time.Time{}, time.Now().Add(-2*time.Hour)))
	wantFiles(t, online(server, dir), source, chart("1.0.0"))

	if leftovers, _ = filepath.Glob(offline(dir).Root() + "/work/*"); len(leftovers) != 0 {
		t.Errorf("got %v", leftovers)
	}
}

// A limit on the size of files fails a write halfway, as a full disk does.
func TestAFailedWriteLeavesNothingThatIsUsed(t *testing.T) {
	server, dir := remotetest.New(t), t.TempDir()
	files := chart("1.0.0")
	files["large.txt"] = strings.Repeat("x", 1<<20)
	server.AddChart(files)
	server.Commit("app", files, "1.0.0")

	if out, _ := run(t, server, dir, "ulimit -f 100; ").Output(); strings.Count(string(out), "file too large") != 3 {
		t.Errorf("got %s", out)
	}

	for _, source := range sources(server, "1.0.0") {
		_ = wantError(t, offline(dir), source, remote.ErrNotCached, "")
		wantFiles(t, online(server, dir), source, files)
	}
}
