//go:build e2e

package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func mustRunIn(t *testing.T, dir, program string, args ...string) string {
	t.Helper()

	command := exec.Command(program, args...)
	command.Dir = dir

	result := run(t, command)
	if result.code != 0 {
		t.Fatalf("%s %v: exit %d\n%s%s", program, args, result.code, result.stdout, result.stderr)
	}

	return result.stdout
}

func findsTheFoundingFaults(t *testing.T, binary, dir string) {
	t.Helper()

	command := exec.Command(binary, "check", filepath.Join("examples", "faults"))
	command.Dir = dir

	result := run(t, command)
	for _, want := range []string{"fleet.yaml:14:21: error:", "fleet.yaml:18:20: error:", "params.yaml:4:12: error:"} {
		if result.code != 1 || !strings.Contains(result.stdout, want) {
			t.Errorf("want exit 1 and %q, got exit %d:\n%s%s", want, result.code, result.stdout, result.stderr)
		}
	}
}

func TestInstallAndDistFromAClone(t *testing.T) {
	repository, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}

	clone, prefix, elsewhere := t.TempDir(), t.TempDir(), t.TempDir()
	mustRunIn(t, clone, tool(t, "git"), "clone", "--quiet", "file://"+repository, ".")

	mustRunIn(t, clone, tool(t, "make"), "install", "PREFIX="+prefix)
	findsTheFoundingFaults(t, filepath.Join(prefix, "bin", "fleetvet"), clone)

	mustRunIn(t, clone, "make", "dist", "VERSION=v9.9.9")

	archives, _ := filepath.Glob(filepath.Join(clone, "dist", "*.tar.gz"))
	if len(archives) != 1 {
		t.Fatalf("want one archive, got %v", archives)
	}

	mustRunIn(t, filepath.Dir(archives[0]), tool(t, "sha256sum"), "--check", archives[0]+".sha256")
	mustRunIn(t, elsewhere, tool(t, "tar"), "-xzf", archives[0], "--strip-components", "1")

	unpacked := filepath.Join(elsewhere, "fleetvet")
	findsTheFoundingFaults(t, unpacked, elsewhere)

	if got := mustRunIn(t, elsewhere, unpacked, "version"); !strings.HasPrefix(got, "fleetvet v9.9.9 ") {
		t.Errorf("the version is not stamped in: %s", got)
	}
}
