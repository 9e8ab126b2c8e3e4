package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// release is a directory that records what one release offers. Later builds may offer more, but never less.
// testdata/releases/README.md describes its files.
type release string

func TestReleases(t *testing.T) {
	t.Parallel()

	// These list what today's build offers, in the form of the release's file of the same name.
	lists := map[string]func(*testing.T, release) []string{
		"builtins.txt":   listBuiltins,
		"commands.txt":   listCommands,
		"gatekeeper.txt": listGatekeeperParameters,
		"go.txt":         listGoNames,
		"json.txt":       listJSONKeys,
		"metrics.txt":    listMetrics,
		"rego.txt":       listRegoNames,
		"rules.txt":      listRules,
	}

	files, err := filepath.Glob("testdata/releases/*/commands.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("found no release: %v", err)
	}

	for _, file := range files {
		r := release(filepath.Dir(file))

		t.Run(r.name(), func(t *testing.T) {
			for name, list := range lists {
				t.Run(name, func(t *testing.T) { r.requireListed(t, name, list(t, r)) })
			}

			testscript.Run(t, testscript.Params{
				Dir:  r.path("scripts"),
				Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
				Setup: func(env *testscript.Env) error {
					return os.CopyFS(env.WorkDir, os.DirFS(r.path("samples")))
				},
			})
		})
	}
}

func (r release) name() string { return filepath.Base(string(r)) }

func (r release) path(name string) string { return filepath.Join(string(r), name) }

func (r release) read(t *testing.T, name string) []byte {
	t.Helper()

	data, err := os.ReadFile(r.path(name))
	if err != nil {
		t.Fatal(err)
	}

	if len(bytes.TrimSpace(data)) == 0 {
		t.Fatalf("%s is empty", r.path(name))
	}

	return data
}

func (r release) lines(t *testing.T, name string) []string {
	t.Helper()

	return strings.FieldsFunc(string(r.read(t, name)), func(c rune) bool { return c == '\n' || c == '\r' })
}

// requireListed fails for each line of the named file that is no longer offered, unless it was withdrawn.
// It does not heed UPDATE, so that "make docs" cannot rewrite a past release.
func (r release) requireListed(t *testing.T, name string, offered []string) {
	t.Helper()

	if os.Getenv("RELEASE") == r.name() {
		slices.Sort(offered)

		if err := os.WriteFile(r.path(name), []byte(strings.Join(slices.Compact(offered), "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}

	withdrawn := r.lines(t, "../withdrawn.txt")

	for _, entry := range r.lines(t, name) {
		switch isOffered, isWithdrawn := slices.Contains(offered, entry), slices.Contains(withdrawn, entry); {
		case isOffered && isWithdrawn:
			t.Errorf("withdrawn.txt lists %q, and this build offers it", entry)
		case !isOffered && !isWithdrawn:
			t.Errorf("release %s offers %q, and this build does not", r.name(), entry)
		}
	}
}

// command prepares a run of fleetvet among the release's samples.
func (r release) command(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()

	command := exec.CommandContext(t.Context(), "fleetvet", args...)
	command.Dir = r.path("samples")

	return command
}

// output runs fleetvet, which must succeed, and returns its standard output.
func (r release) output(t *testing.T, args ...string) []byte {
	t.Helper()

	var stderr bytes.Buffer

	command := r.command(t, args...)
	command.Stderr = &stderr

	stdout, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}

	return stdout
}
