package cluster

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/util"

	"github.com/fleetvet/fleetvet/policies"
)

// apiTables are the tables of policies/lib/k8s/apis.rego, which describes them. Each is keyed by apiVersion.
type apiTables struct {
	Stable      map[string][]string          `json:"stable"`
	Added       map[string]map[string]int    `json:"added"`
	Prerelease  map[string]map[string][3]int `json:"prerelease"`
	OnByDefault []string                     `json:"on_by_default"`
	ClusterWide []string                     `json:"cluster_wide"`
}

var loadAPIs = sync.OnceValue(func() apiTables { return readTables[apiTables]("lib/k8s/apis.rego") })

// IsClusterWide reports whether a kind of Kubernetes has no namespace.
func IsClusterWide(kind string) bool { return slices.Contains(loadAPIs().ClusterWide, kind) }

// KubernetesGates returns the names of Kubernetes' feature gates that change a verdict.
func KubernetesGates() []string {
	return slices.Sorted(maps.Keys(readTables[map[string]map[string]struct{}]("lib/k8s/gates.rego")["releases"]))
}

// readTables decodes a module of literals. The file is embedded and tested, so an error in it is a bug.
func readTables[T any](file string) (tables T) {
	source, err := policies.Files.ReadFile(file)
	if err != nil {
		panic(err)
	}

	values := ast.NewObject()
	for _, rule := range ast.MustParseModule(string(source)).Rules {
		values.Insert(ast.StringTerm(string(rule.Head.Name)), rule.Head.Value)
	}

	// JSON turns the sets into lists.
	if err := json.Unmarshal(util.MustMarshalJSON(ast.MustJSON(values)), &tables); err != nil {
		panic(err)
	}

	return tables
}

var agonesAPIs = map[string][]string{
	"agones.dev/v1":              {"Fleet", "GameServer", "GameServerSet", "Scale"},
	"allocation.agones.dev/v1":   {"GameServerAllocation"},
	"autoscaling.agones.dev/v1":  {"FleetAutoscaler"},
	"multicluster.agones.dev/v1": {"GameServerAllocationPolicy"},
}

// APIVersions returns what a stock cluster with Agones gives a chart as
// .Capabilities.APIVersions: each group/version and group/version/Kind, sorted.
func (p Profile) APIVersions() []string {
	var served []string

	serve := func(apiVersion, kind string) { served = append(served, apiVersion, apiVersion+"/"+kind) }
	tables, minor := loadAPIs(), p.Kubernetes.Minor

	for _, table := range []map[string][]string{tables.Stable, agonesAPIs} {
		for apiVersion, kinds := range table {
			for _, kind := range kinds {
				if tables.Added[apiVersion][kind] <= minor {
					serve(apiVersion, kind)
				}
			}
		}
	}

	for _, apiVersion := range tables.OnByDefault {
		for kind, releases := range tables.Prerelease[apiVersion] {
			if removed := releases[2]; minor < removed {
				serve(apiVersion, kind)
			}
		}
	}

	slices.Sort(served)

	return slices.Compact(served)
}
