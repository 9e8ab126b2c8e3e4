package files

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestGitIgnoredPaths(t *testing.T) {
	root := t.TempDir()

	for name, text := range map[string]string{
		".git/HEAD":       "",
		".gitignore":      "# note.yaml\n\napps/**/all.yaml\n/top.yaml\nout/\n*.gen.yaml\r\ncache/**\n!cache/kept.yaml\n!web/\n{a,b}.yaml\n c.yaml\n",
		"apps/.gitignore": "!kept.gen.yaml\n",
		"out/.gitignore":  "!a.yaml\n",
	} {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}

	for name, want := range map[string]bool{
		"apps/all.yaml": true, "apps/a/b/all.yaml": true, "all.yaml": false,
		"top.yaml": true, "apps/top.yaml": false,
		"out/a.yaml": true, "apps/out/a.yaml": true, "apps/out": false,
		"apps/a.gen.yaml": true, "apps/kept.gen.yaml": false, "kept.gen.yaml": true,
		"cache/a.yaml": true, "cache/kept.yaml": false, "# note.yaml": false,
		"web/a.gen.yaml": true, "a.yaml": false, "{a,b}.yaml": true, "c.yaml": false,
	} {
		if got := (Tree{}).IsGitIgnored(filepath.Join(root, name)); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
