//go:build unix

package files

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// inCheckout enters a repository with links of each kind, by way of a link to it.
func inCheckout(t *testing.T) {
	t.Helper()

	top := t.TempDir()
	t.Chdir(top)

	if err := errors.Join(
		os.MkdirAll("repo/.git", 0o700), os.MkdirAll("other/deep", 0o700),
		os.WriteFile("repo/.git/config", nil, 0o600), os.WriteFile("repo/a", nil, 0o600), os.WriteFile("other/a", nil, 0o600),
		os.Symlink("a", "repo/relative"), os.Symlink(filepath.Join(top, "repo/a"), "repo/absolute"),
		os.Symlink("../other/a", "repo/out"), os.Symlink("../other/deep", "repo/dir"), os.Symlink(".git/config", "repo/token"),
		os.Symlink("repo", "alias"),
	); err != nil {
		t.Fatal(err)
	}

	t.Chdir(filepath.Join(top, "alias"))
}

func TestEveryTreeHasTheSameBoundary(t *testing.T) {
	inCheckout(t)

	for kind, tree := range map[string]Tree{
		"input": Tree{}.Confine(".").Caching(), "checkout": Checkout("."), "named": Named("a"), "around": Named("a", "../other").Around("a"),
	} {
		for name, want := range map[string]error{
			"a": nil, "relative": nil, "absolute": nil,
			"out": ErrOutside, "dir": ErrOutside, "../other/a": ErrOutside, "token": ErrOutside, ".git/config": ErrOutside,
		} {
			if _, err := Read(tree, name, MaxSize); !errors.Is(err, want) || !errors.Is(tree.Check(name), want) {
				t.Errorf("%s, %s: Read gives %v and Check %v, want %v", kind, name, err, tree.Check(name), want)
			}
		}
	}
}

func TestCheckRefusesWhatALibraryWouldOpenOutside(t *testing.T) {
	inCheckout(t)

	for _, err := range []error{Checkout(".").Check("dir/../a"), Checkout(".").Check("dir/missing"), Tree{}.Check("a"), Tree{}.Around("a").Check("a")} {
		if !errors.Is(err, ErrOutside) {
			t.Errorf("got %v", err)
		}
	}
}

func TestOnlyTheFirstConfinementTrustsANamedLink(t *testing.T) {
	inCheckout(t)

	if _, err := (Tree{}).Confine(".", "out").Resolve("out"); err != nil {
		t.Error(err)
	}

	if _, err := (Tree{}).Confine(".").Confine("out").Resolve("out"); !errors.Is(err, ErrOutside) {
		t.Errorf("got %v", err)
	}
}
