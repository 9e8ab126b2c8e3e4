package config

import (
	"math"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/spell"
)

func (c *Config) readKubernetes(kubernetes node) {
	kubernetes.fields(map[string]func(node){
		"version": func(version node) { c.profile.Kubernetes = readVersion(version, cluster.KubernetesReleases) },
	})
}

func (c *Config) readAgones(agones node) {
	c.profile.FeatureGates, c.profile.PortRanges = map[string]bool{}, map[string]cluster.PortRange{}

	agones.fields(map[string]func(node){
		"version":      func(version node) { c.profile.Agones = readVersion(version, cluster.AgonesReleases) },
		"cloudProduct": func(product node) { c.profile.CloudProduct = product.oneOf(cluster.Generic, cluster.GKEAutopilot) },
		"featureGates": func(gates node) {
			gates.entries(func(name string, state node) {
				if !slices.Contains(cluster.FeatureGates, name) {
					state.fail(spell.Unknown("feature gate", name, cluster.FeatureGates))
				}

				c.profile.FeatureGates[name] = state.boolean()
			})
		},
		"portRanges": func(ranges node) {
			ranges.entries(func(name string, ports node) { c.profile.PortRanges[name] = readPortRange(ports) })
		},
	})
}

// readVersion takes a number as it is written, since YAML reads a bare 1.60 as 1.6.
func readVersion(version node, releases cluster.Releases) cluster.Version {
	text := version.value.String()
	if quoted, isString := version.value.(ast.String); isString {
		text = string(quoted)
	}

	for _, spelling := range version.doc.Notes.Respelled {
		if spelling.Path.String() == version.path.String() {
			text = spelling.Text
		}
	}

	parsed, err := releases.Parse(text)
	if err != nil {
		version.fail(err.Error())
	}

	return parsed
}

// readPortRange reads [first, last], as the Agones chart writes it.
func readPortRange(ports node) cluster.PortRange {
	var ends []int64

	ports.items(func(port node) { ends = append(ends, port.integer(1, math.MaxUint16)) })

	if len(ends) != 2 || ends[0] > ends[1] {
		ports.fail("want the first and the last port, as in [7000, 8000]")

		return cluster.PortRange{}
	}

	return cluster.PortRange{Min: ends[0], Max: ends[1]}
}
