// Package checkout keeps the paths that a checkout's own files name inside that checkout.
package checkout

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/bundle"
	"github.com/open-policy-agent/opa/v1/loader"

	"github.com/fleetvet/fleetvet/internal/files"
)

// ErrOutside is in each error for a path that leaves its checkout.
var ErrOutside = errors.New("leads outside the checkout")

// Root is the top directory of a checkout, as an absolute path without symbolic links.
type Root string

// Of returns the git repository of a path. Without one it returns the path, or the directory of a file.
func Of(path string) Root {
	dir := resolve(path)
	if !files.IsDir(files.Tree{}, dir) {
		dir = filepath.Dir(dir)
	}

	if repository := (files.Tree{}).OuterGitRoot(dir); repository != "" {
		return Root(repository)
	}

	return Root(dir)
}

// OfNamed is Of for a path of the command line. Outside git, what lies in the working directory may read its neighbours there.
func OfNamed(path string) Root {
	root, workDir := Of(path), resolve(".")

	_, isInGit := files.Tree{}.GitRoot(string(root))
	if _, isBelow := Root(workDir).inside(string(root)); isBelow && !isInGit && workDir != filepath.Dir(workDir) {
		return Root(workDir)
	}

	return root
}

// resolve makes a path absolute, and follows its links as far as it exists.
// It does not clean the path first, since "link/.." is not the directory of the link.
func resolve(path string) string {
	if !filepath.IsAbs(path) {
		// Without a working directory the path stays relative, and so lies in no Root.
		dir, _ := os.Getwd()
		path = dir + string(filepath.Separator) + path
	}

	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}

	dir, name := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
	if name == "" {
		return path
	}

	return filepath.Join(resolve(dir), name)
}

// inside returns where a path leads, from the root. The directory .git is outside, since CI keeps its token there.
func (r Root) inside(path string) (string, bool) {
	name, err := filepath.Rel(string(r), resolve(path))

	return name, err == nil && filepath.IsLocal(name) && !slices.Contains(strings.Split(strings.ToLower(name), string(filepath.Separator)), ".git")
}

// Roots are the checkouts that a run may read.
type Roots []Root

// Holds reports whether a path leads into one of the checkouts.
func (r Roots) Holds(path string) bool { return len(r.Around(path)) > 0 }

// Around returns the innermost checkout that holds a path, or none.
func (r Roots) Around(path string) Roots {
	var innermost Roots

	for _, root := range r {
		if _, holds := root.inside(path); holds && (innermost == nil || len(root) > len(innermost[0])) {
			innermost = Roots{root}
		}
	}

	return innermost
}

// Check fails if a path leads outside. It names no link's target, and does not tell whether that exists.
func (r Roots) Check(path string) error {
	// Some readers clean a path before they open it.
	if !r.Holds(path) || !r.Holds(filepath.Clean(path)) {
		return fmt.Errorf("%s %w", path, ErrOutside)
	}

	return nil
}

// ReadFile reads a regular file inside.
func (r Roots) ReadFile(path string) ([]byte, error) {
	around := r.Around(path)
	if around == nil {
		return nil, r.Check(path)
	}

	root, err := os.OpenRoot(string(around[0]))
	if err != nil {
		return nil, err
	}

	defer root.Close() //nolint:errcheck // it was only read

	name, _ := around[0].inside(path)

	return files.ReadRegular(root.FS(), filepath.ToSlash(name))
}

// maxDepth is reached only through a loop of links. OPA's loader would take exponential time on two of those.
const maxDepth = 32

// loaded are the extensions of the files that OPA's loaders read.
var loaded = []string{".rego", ".json", ".yaml", ".yml", ".gz", ".wasm", bundle.ManifestExt}

// CheckPolicies is Check for a path of policies or data, and for each link that OPA's loader would follow below it.
// As for that loader, the path may be a file:// URL, or have a prefix as in "a.b:folder". Names that match a pattern are left out.
func (r Roots) CheckPolicies(path string, ignore ...string) (failure error) {
	if _, err := os.Lstat(path); err == nil && OnDisk(path) != path {
		return fmt.Errorf("%s exists, but OPA reads that name as %s", path, OnDisk(path))
	}

	failure = r.Check(OnDisk(path))

	// What cannot be listed, the loader reports.
	_, _ = loader.FilteredPaths([]string{path}, func(name string, info fs.FileInfo, depth int) bool {
		if failure != nil || !info.IsDir() && !slices.Contains(loaded, strings.ToLower(filepath.Ext(name))) ||
			slices.ContainsFunc(ignore, func(pattern string) bool { return loader.GlobExcludeName(pattern, 1)(name, info, depth) }) {
			return true
		}

		if own, err := os.Lstat(name); depth == 0 || err != nil || own.Mode()&fs.ModeSymlink != 0 {
			if failure = r.Check(name); failure == nil && depth > maxDepth {
				failure = fmt.Errorf("the symbolic links below %s form a loop", path)
			}
		}

		return failure != nil
	})

	return failure
}

// OnDisk returns the file or folder that OPA's loader reads for a path.
func OnDisk(path string) string {
	_, name := loader.SplitPrefix(path)

	return strings.TrimPrefix(name, "file://")
}
