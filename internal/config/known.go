package config

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// Known names the files that describe the cluster. They are read, and not checked.
type Known struct {
	// Cluster holds the paths of objects that the cluster already has.
	Cluster []string
	// SchemaLocations lead to JSON schemas, as kubeconform's do. The first that has a kind wins.
	SchemaLocations []string
}

// Know adds the paths of the flags, ahead of those of the file.
func (c *Config) Know(flags Known) {
	c.Cluster, c.SchemaLocations = slices.Concat(flags.Cluster, c.Cluster), slices.Concat(flags.SchemaLocations, c.SchemaLocations)
}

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
