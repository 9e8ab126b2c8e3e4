package gitops

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/files"
)

// repository is what is known of the one that a file lies in.
type repository struct {
	// gitRoot is "" outside a git repository.
	gitRoot string
	// roots are the directories that a source's paths may start from, the likeliest first.
	roots []string
	// remotes are its URLs, as canonical returns them.
	remotes []string
}

func (r *run) repositoryOf(file string) *repository {
	dir := filepath.Dir(file)
	if known := r.repositories[dir]; known != nil {
		return known
	}

	found := &repository{}
	r.repositories[dir] = found

	if root, isFound := r.input.Tree.GitRoot(dir); isFound {
		found.gitRoot, found.roots, found.remotes = root, []string{root}, r.remotesOf(root)
	}

	// An archive has no .git, and an example may lie inside another repository.
	for _, name := range append([]string{"."}, r.input.Paths...) {
		root, err := r.input.Tree.Resolve(name)
		if err == nil && root != file && files.IsWithin(root, file) && (found.gitRoot == "" || files.IsWithin(found.gitRoot, root)) && !slices.Contains(found.roots, root) {
			found.roots = append(found.roots, root)
		}
	}

	return found
}

var (
	remoteURL = regexp.MustCompile(`(?m)^\s*url\s*=\s*(\S+)`)
	urlStart  = regexp.MustCompile(`^([a-z+]+://)?([^/@]*@)?`)
	afterHost = regexp.MustCompile(`^([^/:]*)(:\d+/|:/?)`)
	// pinned matches a release's tag, a range of them, or a commit, which the working tree need not resemble.
	pinned = regexp.MustCompile(`^([0-9a-f]{7,40}$|[<>=~^ ]*v?\d+\.[\dx*])`)
)

func (r *run) remotesOf(root string) []string {
	// git's own files are no part of the checkout, and may lie outside it.
	tree, gitDir := r.input.Tree.Unconfined(), filepath.Join(root, ".git")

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
			remotes = append(remotes, canonical(url))
		}
	}

	return remotes
}

// canonical returns host/path, which is the same for a repository's HTTPS and SSH URLs. It drops any credentials.
func canonical(url string) string {
	url = afterHost.ReplaceAllString(urlStart.ReplaceAllString(strings.ToLower(url), ""), "$1/")

	return strings.TrimSuffix(strings.TrimSuffix(url, "/"), ".git")
}

// kinship says how sure it is that a source is this repository.
type kinship int

const (
	foreign kinship = iota
	// possible becomes enough when the source's path exists here.
	possible
	certain
)

func (repo *repository) kinship(url string) kinship {
	url = canonical(url)

	// A fork or a mirror keeps the name.
	sameName := func(remote string) bool { return path.Base(remote) == path.Base(url) }

	switch {
	case slices.Contains(repo.remotes, url):
		return certain
	case len(repo.remotes) == 0, strings.ContainsAny(url, "{$"), slices.ContainsFunc(repo.remotes, sameName):
		return possible
	default:
		return foreign
	}
}

// on returns the kinship of one branch. Any but the default one may hold quite different files.
func (k kinship) on(branch string) kinship {
	if slices.Contains([]string{"", "HEAD", "main", "master"}, strings.TrimPrefix(branch, "refs/heads/")) {
		return k
	}

	return min(k, possible)
}

// withDirectoriesOf returns a copy whose paths may also start at any directory that holds a file.
func (repo *repository) withDirectoriesOf(file string) *repository {
	wider := *repo
	wider.roots = slices.Clone(repo.roots)

	for _, dir := range slices.Backward(files.Above(file)) {
		if len(repo.roots) > 0 && files.IsWithin(repo.roots[0], dir) {
			wider.roots = append(wider.roots, dir)
		}
	}

	return &wider
}

// place is where a source's path leads.
type place struct {
	// root is that of the repository, and dir the path in it. Both are real paths, and "" if it is not here.
	root, dir string
	// isMissing says that the source is this repository, which lacks the path.
	isMissing bool
}

// find returns the place of a path in a source.
func (r *run) find(repo *repository, sure kinship, name string) place {
	// Every repository has a top, so that path is no evidence.
	if sure == foreign || sure == possible && path.Clean("/"+name) == "/" {
		return place{}
	}

	for _, root := range repo.roots {
		if dir := r.resolve(root, root, name); dir != "" {
			return place{root: root, dir: dir}
		}
	}

	return place{isMissing: sure == certain && len(repo.roots) > 0 && (repo.gitRoot != "" || r.covers(repo.roots[0]))}
}

// resolve returns the real path of a name in a directory, or "" if it does not exist or leads out of the repository.
// A name that starts with a slash starts at the root.
func (r *run) resolve(root, dir, name string) string {
	if strings.HasPrefix(name, "/") {
		dir = root
	}

	realPath, err := r.input.Tree.Resolve(filepath.Join(dir, filepath.FromSlash(name)))
	if err != nil || !files.IsWithin(root, realPath) {
		return ""
	}

	return realPath
}
