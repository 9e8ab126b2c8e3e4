//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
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
	for _, want := range []string{"fleet.yaml:14:21: error:", "fleet.yaml:18:20: error:", "params.yaml:4:12: error:", "eu/kustomization.yaml:3:13: error:"} {
		if result.code != 1 || !strings.Contains(result.stdout, want) {
			t.Errorf("want exit 1 and %q, got exit %d:\n%s%s", want, result.code, result.stdout, result.stderr)
		}
	}
}

func TestInstallAndDistFromAClone(t *testing.T) {
	t.Parallel()

	repository, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}

	var page []byte

	for _, name := range []string{"ci.md", "adopt.md"} {
		text, err := os.ReadFile(filepath.Join(repository, "docs", name))
		if err != nil {
			t.Fatal(err)
		}

		page = append(page, text...)
	}

	home, elsewhere := t.TempDir(), t.TempDir()
	clone := filepath.Join(home, "fleetvet")

	runRecipe(t, home, blockWith(t, string(page), "git clone"), "FLEETVET_GIT=file://"+repository)
	findsTheFoundingFaults(t, filepath.Join(home, ".local", "bin", "fleetvet"), clone)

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

	// A pull request that adds the faulty example.
	change, summary := filepath.Join(elsewhere, "examples", "faults"), filepath.Join(t.TempDir(), "summary.md")
	runRecipe(t, t.TempDir(), "cd "+change+`
		git init --quiet && git config user.name test && git config user.email test@example.com
		git commit --quiet --allow-empty --message=Start && git add . && git commit --quiet --message=Change`)

	for marker, want := range map[string]string{
		`"$HOME"` + "\nexport": "v9.9.9", "actions/checkout": "::error file=overlays/eu/kustomization.yaml,line=3,", "codequality": `"path": "overlays/eu/kustomization.yaml"`,
	} {
		script, paths := blockWith(t, string(page), marker), filepath.Join(t.TempDir(), "paths")

		// The steps of a job share one shell here, and GitHub's runner puts the lines of GITHUB_PATH on the PATH.
		if steps := jobStep.FindAllStringSubmatch(script, -1); steps != nil {
			script = ""
			for _, step := range steps {
				script += strings.ReplaceAll(step[1], "> fleetvet.json", "") + " || test $? -le 2\n" + `PATH=$(cat "$GITHUB_PATH" 2>/dev/null || true):$PATH` + "\n"
			}
		}

		script = "cd " + change + "\n" + script + "fleetvet version"
		if got := runRecipe(t, t.TempDir(), script, "FLEETVET_ARCHIVE=file://"+archives[0], "GITHUB_PATH="+paths, "GITHUB_WORKSPACE=",
			"GITHUB_STEP_SUMMARY="+summary, "CI_MERGE_REQUEST_DIFF_BASE_SHA=HEAD^"); !strings.Contains(got, want) {
			t.Errorf("the recipe with %q does not print %q:\n%s", marker, want, got)
		}
	}

	if text, _ := os.ReadFile(summary); !strings.Contains(string(text), "Fleet arena") {
		t.Errorf("the job's summary lacks the added Fleet:\n%s", text)
	}
}

// jobStep matches a command of a GitHub or a GitLab job.
var jobStep = regexp.MustCompile(`(?m)^ +- (?:run: )?((?:curl|echo|export|fleetvet) .*)$`)

// blockWith returns the first code block of a page that holds a text.
func blockWith(t *testing.T, page, text string) string {
	t.Helper()

	for i, part := range strings.Split(page, "```") {
		if _, code, _ := strings.Cut(part, "\n"); i%2 == 1 && strings.Contains(code, text) {
			return code
		}
	}

	t.Fatalf("no code block holds %q", text)

	return ""
}

// runRecipe runs a script with a home directory of its own, and with Go's caches where they are.
func runRecipe(t *testing.T, home, script string, env ...string) string {
	t.Helper()

	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOENV"} {
		env = append(env, name+"="+strings.TrimSpace(mustRunIn(t, "", tool(t, "go"), "env", name)))
	}

	return mustRunIn(t, home, tool(t, "env"), append(env, "HOME="+home, tool(t, "bash"), "-eo", "pipefail", "-c", script)...)
}
