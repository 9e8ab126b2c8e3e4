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

// OuterGitRoot is GitRoot, except that a submodule counts as a part of the repository that holds it. It is "" outside any.
func (t Tree) OuterGitRoot(name string) string {
	root, isFound := t.GitRoot(name)

	if parent := filepath.Dir(root); isFound && parent != root && !IsDir(t, filepath.Join(root, ".git")) {
		if outer := t.OuterGitRoot(parent); outer != "" && IsRegular(t, filepath.Join(outer, ".gitmodules")) {
			return outer
		}
	}

	return root
}
