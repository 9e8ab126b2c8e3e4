package config

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/files"
)

// Checkout returns a tree of the git repository of the file, or else its directory.
func (c *Config) Checkout() files.Tree { return files.Checkout(c.dir) }

// confine checks a path, unless the user has named the file and so trusts it.
func (c *Config) confine(item node, path string, check func(files.Tree, string) error) {
	if !c.isFound {
		return
	}

	if err := check(c.Checkout(), path); err != nil {
		item.fail(err.Error() + "; to trust this file, name it with --config")
	}
}

// readPath reads a path that starts at the configuration's directory.
func (c *Config) readPath(item node) string {
	path := item.text()
	if item.value == ast.String("") || strings.Contains(path, "://") {
		item.fail("want a local path")
	}

	if filepath.IsAbs(path) {
		return path
	}

	return filepath.Join(c.dir, path)
}

func (c *Config) readPaths(list node) (paths []string) {
	list.items(func(item node) {
		path := c.readPath(item)
		c.confine(item, path, files.Tree.Check)
		paths = append(paths, path)
	})

	return paths
}

func (c *Config) readPolicyPaths(list node) (paths []string) {
	list.items(func(item node) {
		path := shortest(c.readPath(item))
		c.confine(item, path, func(tree files.Tree, path string) error { return tree.CheckPolicies(path) })
		paths = append(paths, path)
	})

	return paths
}

// readChartPath reads a path that starts at the configuration's directory.
func (c *Config) readChartPath(name node) string {
	path := name.text()
	if path == "" {
		return ""
	}

	if !filepath.IsAbs(path) {
		path = fromWorkDir(filepath.Join(c.dir, path))
	}

	c.confine(name, path, files.Tree.Check)

	return path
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

// shortest spells a path from the working directory where that is shorter, since messages quote it.
func shortest(path string) string {
	if relative := fromWorkDir(path); len(relative) < len(path) {
		return relative
	}

	return path
}
