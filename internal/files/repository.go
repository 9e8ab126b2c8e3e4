package files

import "path/filepath"

// GitRoot returns the absolute path of the nearest git work tree at or above a name, if there is one.
func (t Tree) GitRoot(name string) (string, bool) {
	dir, err := t.Abs(name)

	for below := ""; err == nil && dir != below; below, dir = dir, filepath.Dir(dir) {
		// In a submodule or a linked work tree, .git is a file.
		if _, err := t.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir, true
		}
	}

	return "", false
}
