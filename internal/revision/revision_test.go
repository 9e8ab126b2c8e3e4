package revision_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/fleetvet/fleetvet/internal/corpus"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/revision"
)

func TestACommitIsExportedWithWhatItNeedsToBuild(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) {
		if err := corpus.Write(filepath.Join(dir, name), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}

	write("vendored/base.yaml", "committed")
	commitAll(t, filepath.Join(dir, "vendored"))
	write("kept/Chart.lock", "1")
	write("bumped/Chart.lock", "1")

	if err := os.Symlink("kept/Chart.lock", filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}

	write("asset.png", "")
	commitAll(t, dir)

	// The clone lacks an asset's content. This is the id of an empty file.
	if err := os.Remove(filepath.Join(dir, ".git", "objects", "e6", "9de29bb2d1d6434b8b29ae775ad8c2e48c5391")); err != nil {
		t.Fatal(err)
	}

	write("vendored/base.yaml", "edited")
	write("bumped/Chart.lock", "2")
	write("kept/charts/redis-1.tgz", "archive")
	write("bumped/charts/redis-2.tgz", "archive")

	earlier, err := revision.Open(t.Context(), "HEAD", deploy.Input{Tree: files.Tree{Dir: dir}, Paths: []string{"."}})
	if err != nil {
		t.Fatal(err)
	}

	for name, want := range map[string]string{
		"vendored/base.yaml": "committed", "link": "1", "bumped/Chart.lock": "1", "kept/charts/redis-1.tgz": "archive", "bumped/charts/redis-2.tgz": "",
	} {
		if got, _ := fs.ReadFile(earlier.Tree, name); string(got) != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}

	if err := earlier.Close(); err != nil || files.IsRegular(earlier.Tree, "link") {
		t.Errorf("the copy is not removed: %v", err)
	}
}

func TestOnlyWhatACheckMayReadIsExported(t *testing.T) {
	dir := t.TempDir()
	want := map[string]bool{
		"deploy/kustomization.yaml": true, "conf/eu/game.ini": true, "chart/Chart.yaml": true, "chart/files/motd.md": true,
		"shared/banner.art": true, "named/values.in": true, "main.cpp": true, "src/Makefile": true, "src/arena.cpp": false, "src/maps/arena.i": false,
	}

	for name := range want {
		if err := corpus.Write(filepath.Join(dir, name), []byte("files: [../conf/$REGION/game.ini]")); err != nil {
			t.Fatal(err)
		}
	}

	if err := os.Symlink("../shared", filepath.Join(dir, "chart", "more")); err != nil {
		t.Fatal(err)
	}

	commitAll(t, dir)

	earlier, err := revision.Open(t.Context(), "HEAD", deploy.Input{Tree: files.Tree{Dir: dir}, Paths: []string{"deploy"}}, "named/values.in")
	if err != nil {
		t.Fatal(err)
	}

	for name, isWanted := range want {
		if files.IsRegular(earlier.Tree, name) != isWanted || !files.IsDir(earlier.Tree, filepath.Dir(name)) {
			t.Errorf("%s: want its directory, and the file: %t", name, isWanted)
		}
	}

	if err := earlier.Close(); err != nil {
		t.Error(err)
	}
}

func commitAll(t *testing.T, dir string) {
	t.Helper()

	for _, args := range [][]string{{"init"}, {"add", "."}, {"-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "first"}} {
		command := exec.CommandContext(t.Context(), "git", args...)
		command.Dir, command.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)

		if out, err := command.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v: %s", args, err, out)
		}
	}
}
