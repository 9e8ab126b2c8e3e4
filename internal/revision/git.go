package revision

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/deploy"
)

// repository is a work tree of git. Only plumbing commands are run in it, which write nothing and run no hook or filter.
type repository struct{ root string }

// repositoryOf returns the work tree that holds the first path.
func repositoryOf(input deploy.Input) (repository, error) {
	path := input.Paths[0]
	if path == deploy.Stdin {
		path = "."
	}

	resolved, err := input.Tree.Resolve(path)
	if err != nil {
		return repository{}, err
	}

	root, isFound := input.Tree.GitRoot(resolved)
	if !isFound {
		return repository{}, fmt.Errorf("%s is not in a git repository", path)
	}

	return repository{root: root}, nil
}

// locationVariables are set for a hook. They would lead git to the hook's repository, and not to that of the input.
var locationVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}

func (r repository) command(ctx context.Context, args ...string) *exec.Cmd {
	// A partial clone would fetch what it lacks, and reading the index would start a file system monitor.
	settings := []string{"-C", r.root, "-c", "protocol.allow=never", "-c", "core.fsmonitor="}

	command := exec.CommandContext(ctx, "git", append(settings, args...)...)
	command.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")

		return slices.Contains(locationVariables, name)
	})
	command.Env = append(command.Env, "GIT_NO_LAZY_FETCH=1", "GIT_OPTIONAL_LOCKS=0")

	return command
}

func (r repository) run(ctx context.Context, args ...string) (string, error) {
	out, err := r.command(ctx, args...).Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return "", fmt.Errorf("git %s: %s", args[0], cmp.Or(string(bytes.TrimSpace(exit.Stderr)), exit.Error()))
	}

	return strings.TrimSuffix(string(out), "\n"), err
}

// commit returns the id of a revision.
func (r repository) commit(ctx context.Context, name string) (string, error) {
	// This also fails if git is missing, or does not trust the repository.
	isShallow, err := r.run(ctx, "rev-parse", "--is-shallow-repository")
	if err != nil {
		return "", err
	}

	id, err := r.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")

	switch {
	case err == nil && !strings.HasPrefix(id, "^"):
		return id, nil
	case isShallow == "true":
		return "", fmt.Errorf("this shallow clone lacks %s; fetch it, or the whole history: "+
			"git fetch --unshallow, fetch-depth: 0 on GitHub, GIT_DEPTH: 0 on GitLab", name)
	default:
		return "", fmt.Errorf("%s is neither a directory nor a git revision; correct the name, or run git fetch and name the branch as origin/BRANCH", name)
	}
}

// renames returns the old and the new name of each file that git sees as moved between a commit and the index.
func (r repository) renames(ctx context.Context, commit string) ([]renaming, error) {
	out, err := r.run(ctx, "diff-index", "--cached", "--find-renames", "--diff-filter=R", "--name-status", "-z", commit, "--",
		"*.yaml", "*.yml", "*.json")

	var pairs []renaming
	for fields := strings.Split(out, "\x00"); len(fields) >= 3; fields = fields[3:] {
		pairs = append(pairs, renaming{fields[1], fields[2]})
	}

	return pairs, err
}
