package files_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetvet/fleetvet/internal/files"
)

func TestAnOverlayTakesAFilesPlace(t *testing.T) {
	disk := files.Tree{Dir: t.TempDir()}
	if err := os.WriteFile(filepath.Join(disk.Dir, "m.yaml"), []byte("saved"), 0o600); err != nil {
		t.Fatal(err)
	}

	if err := os.Symlink("m.yaml", filepath.Join(disk.Dir, "link.yaml")); err != nil {
		t.Fatal(err)
	}

	for name, want := range map[string]map[string]string{
		"m.yaml":         {"m.yaml": "typed", "link.yaml": "typed"},
		"link.yaml":      {"m.yaml": "typed", "link.yaml": "typed"},
		"a.yaml":         {"m.yaml": "saved", "link.yaml": "saved", "a.yaml": "typed"},
		"new/dir/a.yaml": {"m.yaml": "saved", "link.yaml": "saved", "new/dir/a.yaml": "typed"},
	} {
		tree, got := disk.With(filepath.FromSlash(name), []byte("typed")), map[string]string{}

		err := fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
			if err == nil {
				_, err = tree.Resolve(path)
			}

			if err != nil || entry.IsDir() {
				return err
			}

			data, err := files.ReadRegular(tree, path)
			got[path] = string(data)

			return err
		})
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}
