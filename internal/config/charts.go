package config

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// maxReleaseName is Helm's limit.
const maxReleaseName = 53

// Environment is one way in which a chart is installed.
type Environment struct {
	Chart, Name            string
	ReleaseName, Namespace string
	ValueFiles             []ValueFile
	APIVersions            []string

	// Document is the configuration, and At the environment's place in it.
	Document document.Document
	At       finding.Location
	// Values is the path of the inline values in Document, or nil.
	Values fieldpath.Path
}

// ValueFile is a file of values, and the place that names it.
type ValueFile struct {
	Name string
	At   finding.Location
}

func (c *Config) readCharts(charts node) {
	charts.doc.File = fromWorkDir(charts.doc.File)

	charts.items(func(chart node) {
		var (
			path         string
			environments []Environment
		)

		chart.fields(map[string]func(node){
			"path": func(name node) { path = c.readChartPath(name) },
			"environments": func(list node) {
				list.items(func(item node) {
					environment := c.readEnvironment(item)
					if slices.ContainsFunc(environments, func(other Environment) bool { return other.Name == environment.Name }) {
						item.fail("the chart has another environment of this name")
					}

					environments = append(environments, environment)
				})
			},
		})

		if path == "" || environments == nil {
			chart.fail("want a path and at least one environment")
		}

		for _, environment := range environments {
			environment.Chart = path
			c.Environments = append(c.Environments, environment)
		}
	})
}

func (c *Config) readEnvironment(item node) Environment {
	environment := Environment{Document: item.doc, At: item.location()}

	item.fields(map[string]func(node){
		"name":      func(name node) { environment.Name = name.text() },
		"namespace": func(name node) { environment.Namespace = name.text() },
		"releaseName": func(name node) {
			environment.ReleaseName = name.text()
			if len(environment.ReleaseName) > maxReleaseName || validation.IsDNS1123Subdomain(environment.ReleaseName) != nil {
				name.fail("want a lower-case DNS name of at most 53 characters")
			}
		},
		"valueFiles": func(list node) {
			list.items(func(name node) {
				environment.ValueFiles = append(environment.ValueFiles, ValueFile{Name: c.readChartPath(name), At: name.location()})
			})
		},
		"values": func(values node) {
			if _, isMap := values.value.(ast.Object); !isMap && !values.isNull() {
				values.fail("want a map")
			}

			environment.Values = values.path
		},
		"apiVersions": func(list node) { environment.APIVersions = list.texts() },
	})

	if environment.Name == "" {
		item.fail("want a name")
	}

	return environment
}
