package config

import (
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// formatVersion is the only version of the file so far. A file without one has this one.
const formatVersion = 1

func (c *Config) read(root node) error {
	rules, err := catalog.Load()
	if err != nil {
		return err
	}

	c.names = &ruleNames{builtIn: rules}

	root.fields(map[string]func(node){
		"version": func(version node) {
			if version.value.Compare(ast.InternedValue(formatVersion)) != 0 {
				version.fail("this fleetvet reads version 1 only")
			}
		},
		"rules": func(levels node) {
			levels.entries(func(name string, level node) {
				c.names.note(name, level)
				c.levels[name] = level.oneOf(string(finding.Error), string(finding.Warning), off)
			})
			levels.suggest(c.names.all())
		},
		"ignore":          func(patterns node) { c.ignore = readPatterns(patterns) },
		"policies":        c.readPolicies,
		"waivers":         func(list node) { list.items(c.readWaiver) },
		"admission":       func(admission node) { c.admission.read(admission, c.names) },
		"agones":          c.readAgones,
		"kubernetes":      c.readKubernetes,
		"house":           func(house node) { set(c.settings, "house", readHouse(house)) },
		"cluster":         func(paths node) { c.Cluster = c.readPaths(paths) },
		"schemaLocations": func(paths node) { c.SchemaLocations = c.readPaths(paths) },
		"charts":          c.readCharts,
		"sources":         func(list node) { list.items(c.readSource) },
	})

	return nil
}
