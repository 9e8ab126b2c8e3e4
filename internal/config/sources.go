package config

import (
	"strings"

	"github.com/fleetvet/fleetvet/internal/finding"
)

// Source is a local folder that stands for a remote chart or repository.
type Source struct {
	// Chart and Version are optional.
	URL, Chart, Version string
	Path                string
	// At is its place in the configuration.
	At finding.Location
}

func (c *Config) readSource(item node) {
	source := Source{At: item.location()}
	source.At.File = shortest(source.At.File)

	item.fields(map[string]func(node){
		"url":     func(url node) { source.URL = strings.TrimSuffix(url.text(), "/") },
		"chart":   func(name node) { source.Chart = name.text() },
		"version": func(version node) { source.Version = version.text() },
		"path":    func(name node) { source.Path = c.readChartPath(name) },
	})

	if source.URL == "" || source.Path == "" {
		item.fail("want a url and a path")
	}

	c.Sources = append(c.Sources, source)
}
