package report

import (
	"fmt"
	"path/filepath"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// inRepository returns a file's path from the root of its repository, which is where CI systems look for it.
// A file outside any keeps its name.
func (o Options) inRepository(file string) string {
	var tree files.Tree

	absolute, err := tree.Abs(file)
	if err != nil || file == deploy.Stdin {
		return filepath.ToSlash(file)
	}

	// The working directory's repository comes before the file's own, which may be a submodule of it.
	outer, _ := tree.GitRoot(".")
	own, _ := tree.GitRoot(file)
	workDir, _ := tree.Abs(".")

	for _, root := range []string{o.Workspace, outer, own, workDir} {
		if inside, err := filepath.Rel(root, absolute); root != "" && err == nil && filepath.IsLocal(inside) {
			return filepath.ToSlash(inside)
		}
	}

	return filepath.ToSlash(file)
}

// repositoryPaths is inRepository, asked once for each file.
func (o Options) repositoryPaths() func(file string) string {
	known := map[string]string{}

	return func(file string) string {
		if known[file] == "" {
			known[file] = o.inRepository(file)
		}

		return known[file]
	}
}

// fingerprints name findings in a way that survives a move to another line.
// They count those that would otherwise share a name.
type fingerprints map[finding.Digest]int

func (f fingerprints) next(found finding.Finding, file string) string {
	sum := found.Fingerprint(file)
	f[sum]++

	return fmt.Sprintf("%x:%d", sum[:16], f[sum])
}
