package install

import (
	"cmp"
	"encoding/json"
	"net/url"
	"strconv"

	"github.com/fleetvet/fleetvet/internal/cluster"
)

// values are those of Agones' chart that change a verdict. Decoding one layer after another merges them as Helm does.
type values struct {
	Agones struct {
		FeatureGates string `json:"featureGates"`
		CloudProduct string `json:"cloudProduct"`
		Image        struct {
			SDK sidecarValues `json:"sdk"`
		} `json:"image"`
		ServiceAccount struct {
			SDK struct {
				Name string `json:"name"`
			} `json:"sdk"`
		} `json:"serviceaccount"`
	} `json:"agones"`
	GameServers struct {
		Namespaces           []string                 `json:"namespaces"`
		MinPort              json.Number              `json:"minPort"`
		MaxPort              json.Number              `json:"maxPort"`
		AdditionalPortRanges map[string][]json.Number `json:"additionalPortRanges"`
		Lists                struct {
			MaxItems json.Number `json:"maxItems"`
		} `json:"lists"`
	} `json:"gameservers"`
}

// The chart's defaults.
const (
	defaultMinPort = 7000
	defaultMaxPort = 8000
)

// profile leaves out what Agones itself could not read.
func (v values) profile() cluster.Profile {
	profile := cluster.Profile{FeatureGates: map[string]bool{}, PortRanges: map[string]cluster.PortRange{}}
	if v.Agones.CloudProduct == cluster.GKEAutopilot {
		profile.CloudProduct = cluster.GKEAutopilot
	}

	gates, _ := url.ParseQuery(v.Agones.FeatureGates)
	for _, name := range cluster.FeatureGates {
		if on, err := strconv.ParseBool(gates.Get(name)); err == nil {
			profile.FeatureGates[name] = on
		}
	}

	servers := v.GameServers
	if servers.MinPort != "" || servers.MaxPort != "" {
		profile.PortRanges["default"] = cluster.PortRange{
			Min: cmp.Or(integer(servers.MinPort), defaultMinPort), Max: cmp.Or(integer(servers.MaxPort), defaultMaxPort),
		}
	}

	for name, ends := range servers.AdditionalPortRanges {
		if len(ends) == 2 {
			profile.PortRanges[name] = cluster.PortRange{Min: integer(ends[0]), Max: integer(ends[1])}
		}
	}

	profile.MaxListItems = integer(servers.Lists.MaxItems)
	profile.SDKAccount, profile.Sidecar = v.Agones.ServiceAccount.SDK.Name, v.Agones.Image.SDK.sidecar()

	return profile
}

// integer is 0 for a number that is absent or not whole.
func integer(number json.Number) int64 {
	whole, _ := number.Int64()

	return whole
}
