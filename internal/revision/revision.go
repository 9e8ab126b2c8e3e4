// Package revision gives access to an earlier copy of the input: a commit of git, or another directory.
package revision

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/files"
)

// Copy is an earlier copy of the input. Close it after use.
type Copy struct {
	// Tree holds it, and Paths are those of the input that existed then, under their names in Tree.
	// The user and the configuration name today's files, so no link in the copy leads out of it, even under such a name.
	Tree  files.Tree
	Paths []string
	// Dir is the directory or the file that the user named as the base. It is "" for a commit.
	Dir string

	// current is the tree of the input itself.
	current files.Tree
	// The path from in the input corresponds to the path to in the copy. Both are absolute and without symbolic links.
	from, to string
	// names holds the paths whose names differ between the copy and the input.
	names []renaming
	// temporary is removed by Close.
	temporary string
}

// renaming is a path's name in the copy and in the input.
type renaming struct{ earlier, current string }

// Open finds the base with this name, which is a directory, a file or a revision. Also are the other files that the user has named.
func Open(ctx context.Context, name string, input deploy.Input, also ...string) (*Copy, error) {
	if name == "" {
		return nil, errors.New("the value is empty; name a git revision or a directory")
	}

	repo, repoErr := repositoryOf(input)

	if _, err := input.Tree.Stat(name); err != nil {
		if repoErr != nil {
			return nil, fmt.Errorf("%s is not a directory, and %w", name, repoErr)
		}

		return openCommit(ctx, repo, name, input, also)
	}

	if repoErr == nil {
		if _, err := repo.commit(ctx, name); err == nil {
			return nil, fmt.Errorf("%[1]s is both a path and a git revision; write ./%[1]s or %[1]s^0", name)
		}
	}

	return openDirectory(filepath.Clean(name), input)
}

// openDirectory treats a directory that holds one of the paths as a copy of the working directory.
// Any other is a copy of the only path.
func openDirectory(dir string, input deploy.Input) (*Copy, error) {
	c := &Copy{Tree: files.Tree{Dir: input.Tree.Dir}, Dir: dir, current: input.Tree}
	c.to = c.real(dir)

	holds := func(path string) bool {
		_, err := os.Stat(filepath.Join(c.to, path))

		return err == nil && filepath.IsLocal(path)
	}

	switch first := filepath.Clean(input.Paths[0]); {
	case slices.ContainsFunc(input.Paths, holds):
		c.Tree.Dir, c.from = c.to, c.real(".")
		c.Tree = c.Tree.Confine(c.to)
		c.take(input.Paths)
	case len(input.Paths) == 1:
		c.from, c.Paths, c.names = c.real(first), []string{dir}, []renaming{{dir, first}}
		c.Tree = c.Tree.Confine(dir)
	default:
		return nil, fmt.Errorf("%s holds none of the paths; name an earlier copy of the working directory, or check one path", dir)
	}

	if c.from == c.to {
		return nil, fmt.Errorf("%s is the input itself, so nothing could be new", dir)
	}

	return c, nil
}

func openCommit(ctx context.Context, repo repository, name string, input deploy.Input, also []string) (_ *Copy, err error) {
	if slices.Contains(input.Paths, deploy.Stdin) {
		return nil, errors.New("standard input has no earlier revision; give it a name with --stdin-filename, or name a file as the base")
	}

	commit, err := repo.commit(ctx, name)
	if err != nil {
		return nil, err
	}

	c := &Copy{current: input.Tree, from: repo.root}

	if c.temporary, err = os.MkdirTemp("", "fleetvet-base-"); err != nil {
		return nil, err
	}

	defer func() {
		if err != nil {
			err = errors.Join(err, c.Close())
		}
	}()

	// The copy repeats the repository's whole path, so that a relative name means the same from any working directory.
	top := c.real(c.temporary)
	below := func(path string) string { return filepath.Join(top, path[len(filepath.VolumeName(path)):]) }
	c.to, c.Tree.Dir = below(repo.root), below(c.real("."))

	var named []string

	for _, path := range slices.Concat(input.Paths, also) {
		if rest, isWithin := within(repo.root, c.real(path)); isWithin && path != "" {
			named = append(named, filepath.ToSlash(rest))
		}
	}

	if err := errors.Join(os.MkdirAll(c.Tree.Dir, 0o700), repo.export(ctx, commit, c.to, named)); err != nil {
		return nil, err
	}

	c.Tree = c.Tree.Confine(c.to)
	c.take(input.Paths)

	renamed, err := repo.renames(ctx, commit)
	c.followRenames(renamed, input)

	return c, err
}

// take adds to Paths those of the input's paths that the copy has.
func (c *Copy) take(paths []string) {
	for _, path := range paths {
		earlier := c.Earlier(path)
		if _, err := c.Tree.Stat(earlier); err != nil || !c.Has(path) {
			continue
		}

		if c.Paths = append(c.Paths, earlier); earlier != filepath.Clean(path) {
			c.names = append(c.names, renaming{earlier, filepath.Clean(path)})
		}
	}
}

// followRenames adds the files that were moved into the input's paths from elsewhere in the repository.
func (c *Copy) followRenames(renamed []renaming, input deploy.Input) {
	covers, workDir := input.Open(nil).Covers, c.real(".")

	for _, pair := range renamed {
		was, _ := filepath.Rel(workDir, filepath.Join(c.from, pair.earlier))
		is, _ := filepath.Rel(workDir, filepath.Join(c.from, pair.current))

		if deploy.IsManifestName(was) && covers(is) && !covers(was) && files.IsRegular(c.Tree, was) {
			c.Paths = append(c.Paths, was)
		}
	}
}

// real returns the real path of a name in the input. The last part of the name need not exist.
func (c *Copy) real(name string) string {
	if resolved, err := c.current.Resolve(name); err == nil {
		return resolved
	}

	if parent := filepath.Dir(name); parent != name && filepath.Base(name) != ".." {
		return filepath.Join(c.real(parent), filepath.Base(name))
	}

	return name
}

// Has reports whether the copy reaches as far as a name of the input, whether or not such a file existed.
func (c *Copy) Has(name string) bool { return files.IsWithin(c.from, c.real(name)) }

// Earlier returns the name in Tree of a file of the input. A file outside the copy keeps its own name.
func (c *Copy) Earlier(name string) string {
	rest, isWithin := within(c.from, c.real(name))

	switch {
	case !isWithin:
		return c.real(name)
	case c.Tree.Dir == c.current.Dir:
		return filepath.Join(c.Dir, rest)
	case filepath.IsAbs(name):
		return filepath.Join(c.to, rest)
	default:
		return filepath.Clean(name)
	}
}

// Current returns the input's name for a file in the copy, or for a build or a release, which is named after a directory.
// It also takes the temporary directory out of a message.
func (c *Copy) Current(name string) string {
	for _, pair := range c.names {
		// A release is named "DIR (environment)", a cluster "DIR destination", and what Flux deploys "KIND NAME in DIR".
		for _, lead := range []string{"", " in "} {
			before, rest, found := strings.Cut(name, lead+pair.earlier)
			if found && (lead != "" || before == "") && (rest == "" || rest[0] == filepath.Separator || rest[0] == ' ') {
				return before + lead + filepath.Clean(pair.current+rest)
			}
		}
	}

	if c.temporary != "" {
		return strings.ReplaceAll(name, c.to, c.from)
	}

	if rest, isWithin := within(c.to, name); isWithin {
		return filepath.Join(c.from, rest)
	}

	return name
}

// Config returns the earlier form of what config.Load reads, or nil if the copy lacks that file.
func (c *Copy) Config(name string, policies ...string) (*config.Config, error) {
	cfg, err := config.LoadWith(func(name string) ([]byte, error) {
		if !c.Has(name) {
			return nil, fs.ErrNotExist
		}

		return files.ReadRegular(c.Tree, c.Earlier(name))
	}, name, policies...)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil //nolint:nilnil // the present configuration then serves
	}

	return cfg, err
}

func within(dir, path string) (rest string, isWithin bool) {
	rest, err := filepath.Rel(dir, path)

	return rest, err == nil && filepath.IsLocal(rest)
}

// Roots returns the real path of what the copy stands for, and its own.
func (c *Copy) Roots() (present, earlier string) { return c.from, c.to }

// Close removes what was exported.
func (c *Copy) Close() error { return os.RemoveAll(c.temporary) }
