//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fleetvet/fleetvet/bench/fleets"
)

// pluginHome is a conftest with no plugins, and nothing on its PATH but what it is given.
type pluginHome struct {
	t         *testing.T
	dir, path string
}

func newPluginHome(t *testing.T, programs ...string) pluginHome {
	t.Helper()

	home := pluginHome{t: t, dir: t.TempDir(), path: t.TempDir()}

	for _, program := range append(programs, tool(t, "dirname")) {
		if err := os.Symlink(program, filepath.Join(home.path, filepath.Base(program))); err != nil {
			t.Fatal(err)
		}
	}

	for name, number := range map[string]int{"good.yaml": 0, "bad fleet.yaml": fleets.FaultEvery - 1} {
		if err := os.WriteFile(filepath.Join(home.dir, name), fleets.YAML(number), 0o644); err != nil {
			t.Fatal(err)
		}
	}

	return home
}

// install has the whole PATH, which git needs.
func (h pluginHome) install(source string) {
	h.t.Helper()

	h.path = os.Getenv("PATH")
	h.expect(false, "", "plugin", "install", source)
}

// expect runs conftest with the bad Fleet on standard input.
func (h pluginHome) expect(fails bool, says string, args ...string) outcome {
	h.t.Helper()

	command := commandIn(h.t, h.dir, tool(h.t, "conftest"), args...)
	command.Env = append(os.Environ(), "XDG_DATA_HOME="+h.dir, "PATH="+h.path)
	command.Stdin = strings.NewReader(string(fleets.YAML(fleets.FaultEvery - 1)))

	got := run(h.t, command)
	if (got.code != 0) != fails || !strings.Contains(got.stdout+got.stderr, says) {
		h.t.Fatalf("conftest %q: got %+v; want failure %t and %q", args, got, fails, says)
	}

	return got
}

// taggedCopy commits the working tree to a new repository, under the tag v1.
func taggedCopy(t *testing.T) string {
	t.Helper()

	repository := filepath.Join(t.TempDir(), "fleetvet.git")
	git := []string{"--git-dir", repository, "--work-tree", ".", "-c", "user.name=test", "-c", "user.email=test@example.com"}

	for _, args := range [][]string{
		{"init", "--bare", repository},
		append(git, "add", "--all"),
		append(git, "commit", "--no-gpg-sign", "--message", "Copy"),
		append(git, "tag", "--no-sign", "v1"),
	} {
		if got := run(t, commandIn(t, "..", tool(t, "git"), args...)); got.code != 0 {
			t.Fatalf("git %q: %s", args, got.stderr)
		}
	}

	return "git::file://" + repository + "?ref=v1"
}

func TestPluginFailsTheJob(t *testing.T) {
	t.Parallel()

	folder, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}

	for name, source := range map[string]string{"from a folder": folder, "from git": taggedCopy(t)} {
		t.Run(name, func(t *testing.T) {
			home := newPluginHome(t, fleetvet(t))
			home.install(source)
			home.expect(false, "0 errors", "fleetvet", "good.yaml")
			home.expect(true, "1 error", "fleetvet", "bad fleet.yaml")
			home.expect(true, "1 error", "fleetvet", "--fail-on-warn", "-")
			home.expect(false, "1 error", "fleetvet", "--no-fail", "-")
			home.expect(true, "missing.yaml", "fleetvet", "missing.yaml")
		})
	}
}

func TestPluginBuildsOnce(t *testing.T) {
	t.Parallel()

	source := taggedCopy(t)

	withoutGo := newPluginHome(t)
	withoutGo.install(source)
	withoutGo.expect(true, "put fleetvet on PATH", "fleetvet", "good.yaml")

	home := newPluginHome(t, tool(t, "go"))
	home.install(source)

	if first := home.expect(true, "1 error", "fleetvet", "-"); !strings.Contains(first.stderr, "building") {
		t.Errorf("the first run did not build: %+v", first)
	}

	if second := home.expect(false, "0 errors", "fleetvet", "good.yaml"); second.stderr != "" {
		t.Errorf("the second run printed %q", second.stderr)
	}
}
