package files

import (
	"context"
	"io/fs"
	"path/filepath"
)

// Walk calls visit with each path below a directory, in order, and enters the directories for which it returns true.
// It follows no symbolic link, and leaves out .git and node_modules. It returns the directories that could not be listed.
func (t Tree) Walk(ctx context.Context, root string, visit func(path string, entry fs.DirEntry) bool) map[string]error {
	unlisted := map[string]error{}

	var list func(dir string)

	list = func(dir string) {
		entries, err := t.ReadDir(dir)
		if err != nil {
			unlisted[dir] = err
		}

		for _, entry := range entries {
			if entry.Name() == ".git" || entry.Name() == "node_modules" || ctx.Err() != nil {
				continue
			}

			if path := filepath.Join(dir, entry.Name()); visit(path, entry) && entry.IsDir() {
				list(path)
			}
		}
	}
	list(root)

	return unlisted
}

// Above returns the directories that hold a path, from the nearest on.
func Above(path string) []string {
	var dirs []string
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		dirs = append(dirs, dir)
	}

	return dirs
}

// IsWithin reports whether a path is a directory's own, or lies below it. It resolves no symbolic link.
func IsWithin(dir, path string) bool {
	below, err := filepath.Rel(dir, path)

	return err == nil && filepath.IsLocal(below)
}
