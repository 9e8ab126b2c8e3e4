//go:build e2e

package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetvet/fleetvet/internal/corpus"
)

func TestTheCorpusBuildsAsInKustomize(t *testing.T) {
	t.Parallel()

	dir, compared := t.TempDir(), 0

	if _, err := corpus.Unpack(dir); err != nil {
		t.Fatal(err)
	}

	// Only in a repository may an overlay read the base above it.
	if err := os.Mkdir(filepath.Join(dir, "kustomize", ".git"), 0o700); err != nil {
		t.Fatal(err)
	}

	err := filepath.WalkDir(filepath.Join(dir, "kustomize"), func(path string, entry fs.DirEntry, err error) error {
		// The real kustomize would fetch the remote base, and a component has no objects of its own.
		if err != nil || entry.Name() != "kustomization.yaml" || strings.Contains(path, "remote-base") || strings.Contains(path, "components") {
			return err
		}

		compared++

		t.Run(strings.TrimPrefix(path, dir), func(t *testing.T) {
			render := exec.Command(fleetvet(t), "render", ".")
			render.Dir = filepath.Dir(path)

			ours, stock := run(t, render), run(t, exec.Command(tool(t, "kustomize"), "build", render.Dir))
			if (ours.code != 0) != (stock.code != 0) {
				t.Fatalf("our failure: %s; kustomize's: %s", ours.stderr, stock.stderr)
			}

			if diff := cmp.Diff(objectsIn(stock.stdout), objectsIn(ours.stdout)); diff != "" {
				t.Errorf("-kustomize +fleetvet:\n%s", diff)
			}
		})

		return nil
	})
	if err != nil || compared == 0 {
		t.Fatalf("%d kustomizations: %v", compared, err)
	}
}
