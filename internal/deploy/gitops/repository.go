package gitops

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/remote"
)

// Repository is what is known of the one that a file lies in.
type Repository struct {
	// gitRoot is "" outside a git repository.
	gitRoot string
	// Roots are the directories that a source's paths may start from, the likeliest first.
	Roots []string
	// Remotes are its URLs, as remote.Canonical returns them.
	Remotes []string
}

// Repository returns the one that the declaration lies in.
func (d Declaration) Repository() *Repository { return d.repositoryOf(d.Anchor) }

func (c *Checkout) repositoryOf(file string) *Repository {
	c.mutex.Lock()
	defer c.mutex.Unlock()

	if c.repositories == nil {
		c.repositories = map[string]*Repository{}
	}

	dir := filepath.Dir(file)
	if known := c.repositories[dir]; known != nil {
		return known
	}

	found := &Repository{}
	c.repositories[dir] = found

	if root, isFound := c.Input.Tree.GitRoot(dir); isFound {
		found.gitRoot, found.Roots, found.Remotes = root, []string{root}, c.remotesOf(root)
	}

	// An archive has no .git, and an example may lie inside another repository.
	for _, name := range append([]string{"."}, c.Input.Paths...) {
		root, err := c.Input.Tree.Resolve(name)
		if err == nil && root != file && files.IsWithin(root, file) && (found.gitRoot == "" || files.IsWithin(found.gitRoot, root)) && !slices.Contains(found.Roots, root) {
			found.Roots = append(found.Roots, root)
		}
	}

	return found
}

var remoteURL = regexp.MustCompile(`(?m)^\s*url\s*=\s*(\S+)`)

func (c *Checkout) remotesOf(root string) []string {
	// git's own files are no part of the checkout, and may lie outside it.
	tree, gitDir := c.Input.Tree.Unconfined(), filepath.Join(root, ".git")

	// In a linked work tree, .git names a directory below the main one's.
	if link, err := files.ReadRegular(tree, gitDir); err == nil {
		gitDir, _, _ = strings.Cut(strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:")), "/worktrees/")
		if !filepath.IsAbs(gitDir) {
			gitDir = filepath.Join(root, gitDir)
		}
	}

	config, _ := files.ReadRegular(tree, filepath.Join(gitDir, "config"))

	var remotes []string

	for _, match := range remoteURL.FindAllStringSubmatch(string(config), -1) {
		// A clone of a directory says nothing of where the repository is hosted.
		if url := match[1]; strings.Contains(url, ":") && !strings.HasPrefix(url, "file:") && !filepath.IsAbs(url) {
			remotes = append(remotes, remote.Canonical(url))
		}
	}

	return remotes
}

// URLMatch says how sure it is that a source's URL names this repository.
type URLMatch int

// The degrees of a match.
const (
	NoMatch URLMatch = iota
	// Likely becomes enough when the source's path exists here.
	Likely
	Exact
)

// Match compares a URL with the remotes.
func (repo *Repository) Match(url string) URLMatch {
	url = remote.Canonical(url)

	// A fork or a mirror keeps the name.
	sameName := func(other string) bool { return path.Base(other) == path.Base(url) }

	switch {
	case slices.Contains(repo.Remotes, url):
		return Exact
	case len(repo.Remotes) == 0, strings.ContainsAny(url, "{$"), slices.ContainsFunc(repo.Remotes, sameName):
		return Likely
	default:
		return NoMatch
	}
}

// On returns the match of one branch. Any but the default one may hold quite different files.
func (k URLMatch) On(branch string) URLMatch {
	if slices.Contains([]string{"", "HEAD", "main", "master"}, strings.TrimPrefix(branch, "refs/heads/")) {
		return k
	}

	return min(k, Likely)
}

// WithDirectoriesOf returns a copy whose paths may also start at any directory that holds a file.
func (repo *Repository) WithDirectoriesOf(file string) *Repository {
	wider := *repo
	wider.Roots = slices.Clone(repo.Roots)

	for _, dir := range slices.Backward(files.Above(file)) {
		if len(repo.Roots) > 0 && files.IsWithin(repo.Roots[0], dir) {
			wider.Roots = append(wider.Roots, dir)
		}
	}

	return &wider
}

// Place is where a source's path leads.
type Place struct {
	// Root is that of the repository, and Dir the path in it. Both are real paths, and "" if it is not here.
	Root, Dir string
	// IsMissing says that the source is this repository, which lacks the path.
	IsMissing bool
}

// Find returns the place of a path in a source.
func (c *Checkout) Find(repo *Repository, match URLMatch, name string) Place {
	// Every repository has a top, so that path is no evidence.
	if match == NoMatch || match == Likely && path.Clean("/"+name) == "/" {
		return Place{}
	}

	for _, root := range repo.Roots {
		if dir := c.Resolve(root, root, name); dir != "" {
			return Place{Root: root, Dir: dir}
		}
	}

	return Place{IsMissing: match == Exact && len(repo.Roots) > 0 && (repo.gitRoot != "" || c.Input.Covers(repo.Roots[0]))}
}

// IsSurelyMissing reports whether the tool fails at a path that this repository lacks. The source's URL must be a remote,
// no parent may change the path, and the work tree must be whole: without submodules, and no sparse checkout.
func (d Declaration) IsSurelyMissing(url string) bool {
	repo := d.Repository()
	has := func(name string) bool {
		return files.IsRegular(d.Input.Tree.Unconfined(), filepath.Join(repo.gitRoot, name))
	}

	return repo.Match(url) == Exact && !d.MayBePatched && !has(".gitmodules") && !has(".git/info/sparse-checkout")
}

// Resolve returns the real path of a name in a directory, or "" if it does not exist or leads out of the repository.
// A name that starts with a slash starts at the root.
func (c *Checkout) Resolve(root, dir, name string) string {
	if strings.HasPrefix(name, "/") {
		dir = root
	}

	realPath, err := c.Input.Tree.Resolve(filepath.Join(dir, filepath.FromSlash(name)))
	if err != nil || !files.IsWithin(root, realPath) {
		return ""
	}

	return realPath
}

// Listing holds the paths in a repository that Argo CD's git generator sees. That leaves out hidden directories, but not their files.
type Listing struct{ Directories, Files []string }

// List walks a repository once.
func (c *Checkout) List(ctx context.Context, root string) Listing {
	c.mutex.Lock()
	defer c.mutex.Unlock()

	if c.listings == nil {
		c.listings = map[string]Listing{}
	}

	listing, isKnown := c.listings[root]
	if !isKnown {
		c.Input.Tree.Walk(ctx, root, func(name string, entry fs.DirEntry) bool {
			below, _ := filepath.Rel(root, name)
			if below = filepath.ToSlash(below); !entry.IsDir() {
				listing.Files = append(listing.Files, below)
			} else if !strings.Contains("/"+below, "/.") {
				listing.Directories = append(listing.Directories, below)
			}

			return entry.IsDir()
		})

		c.listings[root] = listing
	}

	return listing
}
