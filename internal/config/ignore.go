package config

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Ignores reports whether a file or folder is left out. As in .gitignore, a
// pattern without a slash matches at any depth, and a folder takes all below it.
func (c *Config) Ignores(path string) bool { return c.matches(c.ignore, path) }

func (c *Config) matches(patterns []string, path string) bool {
	if len(patterns) == 0 {
		return false
	}

	relative := c.relative(path)

	return relative != "." && slices.ContainsFunc(patterns, func(pattern string) bool {
		return doublestar.MatchUnvalidated(anchored(pattern)+"{,/**}", relative)
	})
}

// relative spells a path as patterns do. It returns "." if there is no way to it from the configuration's directory.
func (c *Config) relative(path string) string {
	relative, err := filepath.Abs(path)
	if err == nil {
		relative, err = filepath.Rel(c.dir, relative)
	}

	if err != nil {
		return "."
	}

	return filepath.ToSlash(relative)
}

// anchored spells a pattern from the configuration's directory.
func anchored(pattern string) string {
	if pattern = strings.TrimSuffix(pattern, "/"); !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}

	return strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
}

// WithoutIgnores returns a copy that leaves no path out.
func (c *Config) WithoutIgnores() *Config {
	all := *c
	all.ignore = nil

	return &all
}

func readPatterns(list node) []string {
	var patterns []string

	list.items(func(pattern node) {
		text := pattern.text()
		if !doublestar.ValidatePattern(text) {
			pattern.fail("not a valid path pattern")
		}

		patterns = append(patterns, text)
	})

	return patterns
}
