package files

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// IsGitIgnored reports whether the .gitignore files of a repository leave out an absolute path, which need not exist.
// Flux's sourceignore does not serve: unlike git, it lets "!dir/" bring back every file in that directory.
func (t Tree) IsGitIgnored(path string) bool {
	root, isFound := t.GitRoot(filepath.Dir(path))
	if !isFound {
		return false
	}

	chain := slices.DeleteFunc(append([]string{path}, Above(path)...), func(dir string) bool { return !IsWithin(root, dir) })
	slices.Reverse(chain)

	// No pattern brings back a file whose directory is left out.
	for i := 1; i < len(chain); i++ {
		if t.isExcluded(chain[:i], chain[i], i < len(chain)-1) {
			return true
		}
	}

	return false
}

// To git, braces are plain text.
var literalBraces = strings.NewReplacer("{", "[{]", "}", "[}]")

// isExcluded applies the patterns of the directories above a path, from the top down. The last that matches decides.
func (t Tree) isExcluded(dirs []string, path string, isDir bool) (isExcluded bool) {
	for _, dir := range dirs {
		patterns, _ := ReadRegular(t, filepath.Join(dir, ".gitignore"))
		below, _ := filepath.Rel(dir, path)

		for line := range strings.Lines(string(patterns)) {
			pattern, isNegated := strings.CutPrefix(literalBraces.Replace(strings.TrimRight(line, " \r\n")), "!")
			pattern, isForDirs := strings.CutSuffix(pattern, "/")

			if !strings.Contains(pattern, "/") {
				pattern = "**/" + pattern
			}

			// To git, "dir/**" is what lies in the directory, and not the directory itself.
			if strings.HasSuffix(pattern, "/**") {
				pattern += "/*"
			}

			matches, _ := doublestar.Match(strings.TrimPrefix(pattern, "/"), filepath.ToSlash(below))
			if matches && !strings.HasPrefix(line, "#") && (isDir || !isForDirs) {
				isExcluded = !isNegated
			}
		}
	}

	return isExcluded
}
