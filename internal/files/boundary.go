package files

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ErrOutside says that a name, or a symbolic link on the way to it, leaves the checkout.
var ErrOutside = errors.New("it leads out of the repository")

// Boundary is a directory or a file that may be read. No symbolic link below it may leave it.
type Boundary struct {
	// Name is an absolute path, and Real is where that leads.
	Name, Real string
}

// Confine returns a tree that also reads the checkout of each path, and nothing that no call has named.
// A checkout is a git repository. Without one it is the path itself, or a file's directory. What lies
// in the working directory may then still name its neighbours there, as an overlay names ../../base.
func (t Tree) Confine(paths ...string) Tree {
	open := t.Unconfined()
	t.Boundaries = append([]Boundary{}, t.Boundaries...)
	add := func(name string) {
		absolute, _ := open.Abs(name)
		realPath := open.realPath(name)

		for _, one := range []Boundary{{absolute, realPath}, {realPath, realPath}} {
			if !slices.Contains(t.Boundaries, one) {
				t.Boundaries = append(t.Boundaries, one)
			}
		}
	}

	for _, path := range paths {
		absolute, _ := open.Abs(path)
		workDir, _ := open.Abs(".")
		root := open.OuterGitRoot(absolute)

		switch {
		case root != "":
			add(root)
		case IsDir(open, path):
			add(path)
		case IsRegular(open, path):
			add(filepath.Dir(path))
		}

		if root == "" && IsWithin(workDir, absolute) && workDir != filepath.Dir(workDir) {
			add(workDir)
		}

		// What the user names is read, wherever it leads.
		if _, err := t.Resolve(path); err != nil {
			add(path)

			if root := open.OuterGitRoot(open.realPath(path)); root != "" {
				add(root)
			}
		}
	}

	return t
}

// Unconfined returns a tree that reads any file.
func (t Tree) Unconfined() Tree {
	t.Boundaries = nil

	return t
}

// boundaryOf returns the innermost boundary that holds an absolute name, and the name below it.
func (t Tree) boundaryOf(absolute string) (found Boundary, below string) {
	for _, one := range t.Boundaries {
		if rest, isWithin := cutDir(absolute, one.Name); isWithin && len(one.Name) > len(found.Name) {
			found, below = one, rest
		}
	}

	return found, below
}

// cutDir is filepath.Rel for two clean paths, which is much faster.
func cutDir(path, dir string) (string, bool) {
	const separator = string(filepath.Separator)

	if path == dir {
		return ".", true
	}

	return strings.CutPrefix(path, strings.TrimSuffix(dir, separator)+separator)
}

// open is os.Open within the boundaries.
func (t Tree) open(name string) (*os.File, error) {
	if t.Boundaries == nil {
		return os.Open(t.onDisk(name))
	}

	// A root alone would refuse an absolute link that stays inside it, and follow one into .git.
	realPath, err := t.Resolve(name)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: cmp.Or(errors.Unwrap(err), err)}
	}

	boundary, below := t.boundaryOf(realPath)
	if below == "." {
		return os.Open(boundary.Real)
	}

	return os.OpenInRoot(boundary.Real, below)
}

// confirm returns ErrOutside if an absolute name leads to a real path that must not be read.
// The directory .git is outside, since CI keeps its token there.
func (t Tree) confirm(absolute, realPath string) error {
	boundary, _ := t.boundaryOf(absolute)
	below, isWithin := cutDir(realPath, boundary.Real)

	if t.Boundaries != nil && (boundary.Real == "" || !isWithin || strings.Contains(strings.ToLower("/"+filepath.ToSlash(below)+"/"), "/.git/")) {
		return &fs.PathError{Op: "open", Path: absolute, Err: ErrOutside}
	}

	return nil
}
