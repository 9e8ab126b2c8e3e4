package files

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const separator = string(filepath.Separator)

// ErrOutside says that a name, or a symbolic link on the way to it, leaves the checkout.
var ErrOutside = errors.New("leads outside the checkout")

// Boundary is a directory or a file that may be read. No symbolic link below it may leave it.
type Boundary struct {
	// Name is an absolute path, and Real is where that leads.
	Name, Real string
}

// Checkout returns a tree that reads only the checkout in which a path really lies.
func Checkout(path string) Tree {
	var t Tree

	return t.allow(t.checkoutOf(t.follow(path)))
}

// Named returns a tree that reads only the checkouts of the policies, data or schemas that the command line names.
// Outside git, the working directory counts as the checkout of what it holds.
func Named(paths ...string) Tree {
	t := Tree{Boundaries: []Boundary{}}

	for _, path := range paths {
		root := t.checkoutOf(t.follow(loaderPath(path)))
		if workDir := t.realPath("."); t.sharesWorkDir(workDir, root) {
			root = workDir
		}

		t = t.allow(root)
	}

	return t
}

// Confine returns a tree that also reads the input at each path, and its checkout. Outside git, what lies in
// the working directory may still name its neighbours there, as an overlay names ../../base, but not link to them.
// A path within a boundary that the tree already has adds nothing, so naming a link in the base of --base does not open its target.
func (t Tree) Confine(paths ...string) Tree {
	wider := t
	wider.Boundaries = append([]Boundary{}, t.Boundaries...)

	for _, path := range paths {
		absolute, _ := t.Abs(path)
		if known, _ := t.boundaryOf(absolute); known.Name != "" {
			continue
		}

		if IsDir(t, path) || IsRegular(t, path) || t.OuterGitRoot(absolute) != "" {
			wider = wider.allow(t.checkoutOf(absolute))
		}

		if workDir, _ := t.Abs("."); t.sharesWorkDir(workDir, absolute) {
			wider = wider.allow(workDir)
		}

		// What the user names is read, wherever it leads.
		if _, err := wider.Resolve(path); err != nil {
			wider = wider.allow(absolute)

			if root := t.OuterGitRoot(t.realPath(path)); root != "" {
				wider = wider.allow(root)
			}
		}
	}

	return wider
}

// checkoutOf returns the git repository of an absolute path. Without one it returns the path, or the directory of a file.
func (t Tree) checkoutOf(path string) string {
	if !IsDir(t, path) {
		path = filepath.Dir(path)
	}

	return cmp.Or(t.OuterGitRoot(path), path)
}

// sharesWorkDir reports whether a path lies in no repository, and in a working directory other than the file system's root.
func (t Tree) sharesWorkDir(workDir, path string) bool {
	return t.OuterGitRoot(path) == "" && IsWithin(workDir, path) && workDir != filepath.Dir(workDir)
}

// allow adds a boundary under its absolute name and under its real one.
func (t Tree) allow(absolute string) Tree {
	realPath := resolve(absolute)

	return t.Join(Tree{Boundaries: []Boundary{{absolute, realPath}, {realPath, realPath}}})
}

// Join returns a tree that also reads within the boundaries of another.
func (t Tree) Join(other Tree) Tree {
	for _, one := range other.Boundaries {
		if !slices.Contains(t.Boundaries, one) {
			t.Boundaries = append(slices.Clip(t.Boundaries), one)
		}
	}

	return t
}

// Around returns a tree that reads only within the innermost boundary that a name leads into. Without one it reads nothing.
func (t Tree) Around(name string) Tree {
	boundary, _ := t.boundaryOf(t.follow(name))
	t.Boundaries, t.Mounts = []Boundary{boundary}, nil

	return t
}

// Unconfined returns a tree that reads any file.
func (t Tree) Unconfined() Tree {
	t.Boundaries = nil

	return t
}

// Check is for a name that a library will open itself. It fails unless the name leads into a boundary, so it always
// fails in an unconfined tree. It does not reveal a link's target, or whether that exists.
func (t Tree) Check(name string) error {
	// Some libraries clean a name before they open it, and "link/.." then means something else.
	for _, realPath := range []string{t.follow(name), t.realPath(name)} {
		if !t.holds(realPath, realPath) {
			return fmt.Errorf("%s %w", name, ErrOutside)
		}
	}

	return nil
}

// holds reports whether an absolute name that leads to a real path may be read: it must stay in the boundary where it starts.
func (t Tree) holds(absolute, realPath string) bool {
	boundary, _ := t.boundaryOf(absolute)
	if boundary.Name == "" {
		// The working directory may be known under the name of a link.
		boundary, _ = t.boundaryOf(realPath)
	}

	below, isWithin := cutDir(realPath, boundary.Real)

	return boundary.Real != "" && isWithin && !isInGitDir(below)
}

// isInGitDir keeps .git outside every boundary, since CI keeps its token there.
func isInGitDir(below string) bool {
	return strings.Contains(strings.ToLower(separator+below+separator), separator+".git"+separator)
}

// boundaryOf returns the innermost boundary that holds an absolute name, and the name below it.
func (t Tree) boundaryOf(absolute string) (found Boundary, below string) {
	for _, one := range t.Boundaries {
		if rest, isWithin := cutDir(absolute, one.Name); isWithin && len(one.Name) > len(found.Name) {
			found, below = one, rest
		}
	}

	if found.Name == "" {
		found, below = t.Mounts.find(absolute)
		found.Name = found.Real
	}

	return found, below
}

// cutDir is filepath.Rel for two clean paths, which is much faster.
func cutDir(path, dir string) (string, bool) {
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

	absolute, _ := t.Abs(name)
	if boundary, below := t.boundaryOf(absolute); boundary.Name != "" && !isInGitDir(below) {
		if file := openLinkless(filepath.Join(boundary.Real, below)); file != nil {
			return file, nil
		}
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

// realPath cleans a name, and resolves the symbolic links in as much of it as exists.
func (t Tree) realPath(name string) string {
	absolute, _ := t.Abs(name)

	return resolve(cmp.Or(absolute, name))
}

// follow is realPath as the operating system would do it: "link/.." is the parent of the link's target.
func (t Tree) follow(name string) string {
	// Without a working directory the name stays relative, and so lies in no boundary.
	if dir, err := t.Abs("."); err == nil && !filepath.IsAbs(name) {
		name = dir + separator + name
	}

	return resolve(name)
}

func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}

	dir, name := filepath.Split(strings.TrimRight(filepath.FromSlash(path), separator))
	if name == "" {
		return path
	}

	return filepath.Join(resolve(dir), name)
}
