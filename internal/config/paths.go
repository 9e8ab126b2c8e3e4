package config

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// readPaths reads a list of paths, which start at the configuration's directory.
func (c *Config) readPaths(list node) []string {
	var paths []string

	list.items(func(item node) {
		path := item.text()
		if item.value == ast.String("") || strings.Contains(path, "://") {
			item.fail("want a local path")
		}

		if !filepath.IsAbs(path) {
			path = filepath.Join(c.dir, path)
		}

		paths = append(paths, path)
	})

	return paths
}

// readChartPath reads a path that starts at the configuration's directory.
func (c *Config) readChartPath(name node) string {
	path := name.text()
	if path == "" || filepath.IsAbs(path) {
		return path
	}

	return fromWorkDir(filepath.Join(c.dir, path))
}

// fromWorkDir names a file from the working directory, as findings do.
func fromWorkDir(path string) string {
	// Without a working directory, Rel fails too.
	dir, _ := os.Getwd()
	if relative, err := filepath.Rel(dir, path); err == nil {
		return relative
	}

	return path
}

// shortest spells paths from the working directory where that is shorter, since messages quote them.
func shortest(paths []string) []string {
	for i, path := range paths {
		if relative := fromWorkDir(path); len(relative) < len(path) {
			paths[i] = relative
		}
	}

	return paths
}
