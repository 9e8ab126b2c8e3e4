package config

import (
	"cmp"
	"math"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/spell"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// Target returns the cluster that the input is meant for.
func (c *Config) Target() *cluster.Target { return &cluster.Target{Profile: c.profile.WithDefaults()} }

// Override lets the flags win over the file.
func (c *Config) Override(flags cluster.Profile) { c.profile = flags.Or(c.profile) }

// Profile returns what the file and the flags say of the cluster, without defaults.
func (c *Config) Profile() cluster.Profile { return c.profile }

// WithProfile returns a copy that says this of the cluster, and nothing else.
func (c *Config) WithProfile(profile cluster.Profile) *Config {
	next := *c
	next.profile = profile

	return &next
}

// Assuming returns a configuration in which the profile fills in what this one leaves open.
func (c *Config) Assuming(profile cluster.Profile) *Config {
	return c.WithProfile(c.profile.Or(profile.Stated()))
}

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

func (c *Config) readKubernetes(kubernetes node) {
	kubernetes.fields(map[string]func(node){
		"version": func(version node) { c.profile.Kubernetes = readVersion(version, cluster.KubernetesReleases) },
		"featureGates": func(gates node) {
			// Kubernetes has hundreds of gates that change no verdict, so only a slip in a known name is refused.
			known := cluster.KubernetesGates()
			c.profile.KubernetesGates = readGates(gates, known, func(name string) bool { return spell.Nearest(name, known) == "" })
		},
	})
}

func (c *Config) readAgones(agones node) {
	var gates *node

	agones.fields(map[string]func(node){
		"version":      func(version node) { c.profile.Agones = readVersion(version, cluster.AgonesReleases) },
		"cloudProduct": func(product node) { c.profile.CloudProduct = product.oneOf(cluster.Generic, cluster.GKEAutopilot) },
		"featureGates": func(given node) {
			// Which gates exist depends on the version, which may come later.
			if gates = &given; given.schema != nil {
				readGates(given, cluster.FeatureGates, func(string) bool { return true })
			}
		},
		"portRanges": func(ranges node) {
			c.profile.PortRanges = map[string]cluster.PortRange{}
			ranges.entries(func(name string, ports node) { c.profile.PortRanges[name] = readPortRange(ports) })
		},
	})

	if gates != nil && gates.schema == nil {
		// A release that is newer than the known ones may have new gates.
		isNewer := c.profile.Agones.Compare(cluster.AgonesReleases.Newest) > 0
		c.profile.FeatureGates = readGates(*gates, cluster.FeatureGates, func(string) bool { return isNewer })
	}
}

func readGates(gates node, known []string, mayExist func(name string) bool) map[string]bool {
	states := map[string]bool{}

	gates.entries(func(name string, state node) {
		if !slices.Contains(known, name) && !mayExist(name) {
			state.fail(spell.Unknown("feature gate", name, known))
		}

		states[name] = state.boolean()
	})
	gates.suggest(known)

	return states
}

// readVersion takes a number as it is written, since YAML reads a bare 1.60 as 1.6.
func readVersion(version node, releases cluster.Releases) cluster.Version {
	text := cmp.Or(terms.Text(ast.NewTerm(version.value)), version.value.String())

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
