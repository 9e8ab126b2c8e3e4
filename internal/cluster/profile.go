package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/terms"
)

// The cloud products that Agones tells apart.
const (
	Generic      = "generic"
	GKEAutopilot = "gke-autopilot"
)

// Profile says which versions a cluster runs, and how Agones is installed there. What is not known is zero.
type Profile struct {
	Kubernetes, Agones Version
	CloudProduct       string
	// KubernetesGates, and Agones' FeatureGates and PortRanges, hold what differs from the defaults.
	// An empty map states that nothing does, and a nil one states nothing.
	KubernetesGates map[string]bool
	FeatureGates    map[string]bool
	PortRanges      map[string]PortRange
	// MaxListItems is the limit on a list in Agones' CRDs.
	MaxListItems int64
	// SDKAccount is the service account of a GameServer that names none, and SDKNamespaces are where the install creates it.
	SDKAccount    string
	SDKNamespaces []string
	// Sidecar is set where the install changes the resources of Agones' sidecar.
	Sidecar *Sidecar

	// stated is the profile that WithDefaults has completed.
	stated *Profile
}

// Sidecar holds quantities. One that is not set is "".
type Sidecar struct{ CPURequest, CPULimit, MemoryRequest, MemoryLimit string }

// resources returns them as a container has them.
func (s *Sidecar) resources() map[string]map[string]string {
	if s == nil {
		return nil
	}

	all := map[string]map[string]string{
		"requests": {"cpu": s.CPURequest, "memory": s.MemoryRequest},
		"limits":   {"cpu": s.CPULimit, "memory": s.MemoryLimit},
	}

	maps.DeleteFunc(all, func(_ string, quantities map[string]string) bool {
		maps.DeleteFunc(quantities, func(_, quantity string) bool { return quantity == "" })

		return len(quantities) == 0
	})

	return all
}

// PortRange holds the host ports that Agones gives out, both ends included.
type PortRange struct {
	Min int64 `json:"min"`
	Max int64 `json:"max"`
}

// Or fills in what the profile leaves open, gate by gate and range by range.
func (p Profile) Or(fallback Profile) Profile {
	if p.SDKNamespaces == nil {
		p.SDKNamespaces = fallback.SDKNamespaces
	}

	return Profile{
		Kubernetes:      cmp.Or(p.Kubernetes, fallback.Kubernetes),
		Agones:          cmp.Or(p.Agones, fallback.Agones),
		CloudProduct:    cmp.Or(p.CloudProduct, fallback.CloudProduct),
		KubernetesGates: merged(fallback.KubernetesGates, p.KubernetesGates),
		FeatureGates:    merged(fallback.FeatureGates, p.FeatureGates),
		PortRanges:      merged(fallback.PortRanges, p.PortRanges),
		MaxListItems:    cmp.Or(p.MaxListItems, fallback.MaxListItems),
		SDKAccount:      cmp.Or(p.SDKAccount, fallback.SDKAccount),
		SDKNamespaces:   p.SDKNamespaces,
		Sidecar:         cmp.Or(p.Sidecar, fallback.Sidecar),
	}
}

// WithDefaults returns the profile to render and validate for: both of its versions are known releases.
func (p Profile) WithDefaults() Profile {
	complete := p.Or(Profile{Kubernetes: KubernetesReleases.Default, Agones: AgonesReleases.Default, CloudProduct: Generic})
	complete.Kubernetes, complete.Agones = KubernetesReleases.Nearest(complete.Kubernetes), AgonesReleases.Nearest(complete.Agones)
	complete.stated = &p

	return complete
}

// Stated undoes WithDefaults. The rules must not take a default for something that the user has said.
func (p Profile) Stated() Profile { return *cmp.Or(p.stated, &p) }

// LatestKubernetes returns the newest known release that the cluster may run: the stated one, if there is one.
func (p Profile) LatestKubernetes() Version {
	return KubernetesReleases.Nearest(cmp.Or(p.Stated().Kubernetes, KubernetesReleases.Newest))
}

// Note says which versions are newer than any that fleetvet knows. It is "" if none is.
func (p Profile) Note() string {
	var notes []string

	for i, releases := range []Releases{KubernetesReleases, AgonesReleases} {
		if version := []Version{p.Kubernetes, p.Agones}[i]; version.Compare(releases.Newest) > 0 {
			notes = append(notes, fmt.Sprintf("%s %s is checked as %s, the newest that this fleetvet knows", releases.Product, version, releases.Newest))
		}
	}

	return strings.Join(notes, "; ")
}

func merged[V any](below, above map[string]V) map[string]V {
	if below == nil {
		return maps.Clone(above)
	}

	all := maps.Clone(below)
	maps.Copy(all, above)

	return all
}

// productSettings is input.settings.agones, or input.settings.kubernetes.
type productSettings struct {
	Minor         int                          `json:"minor,omitzero"`
	FeatureGates  map[string]bool              `json:"featureGates,omitzero"`
	CloudProduct  string                       `json:"cloudProduct,omitzero"`
	MaxListItems  int64                        `json:"maxListItems,omitzero"`
	PortRanges    map[string]PortRange         `json:"portRanges,omitzero"`
	SDKAccount    string                       `json:"sdkAccount,omitzero"`
	SDKNamespaces []string                     `json:"sdkNamespaces,omitzero"`
	Sidecar       map[string]map[string]string `json:"sidecarResources,omitzero"`
}

// Settings returns the profile's part of input.settings. It holds only what is known: the rules have the defaults.
func (p Profile) Settings() ast.Object {
	minor := func(releases Releases, stated Version) int {
		if stated == (Version{}) {
			return 0
		}

		return releases.Nearest(stated).Minor
	}

	settings := struct {
		Kubernetes productSettings `json:"kubernetes,omitzero"`
		Agones     productSettings `json:"agones,omitzero"`
	}{
		productSettings{Minor: minor(KubernetesReleases, p.Kubernetes), FeatureGates: p.KubernetesGates},
		productSettings{
			Minor: minor(AgonesReleases, p.Agones), FeatureGates: p.FeatureGates, CloudProduct: p.CloudProduct, MaxListItems: max(p.MaxListItems, 0),
			PortRanges: p.PortRanges, SDKAccount: p.SDKAccount, SDKNamespaces: p.SDKNamespaces, Sidecar: p.Sidecar.resources(),
		},
	}

	return terms.Object(ast.NewTerm(ast.MustInterfaceToValue(settings)))
}

// FeatureGates are those of the known releases of Agones. The defaults of the
// ones that change a verdict are in policies/lib/settings.rego.
var FeatureGates = []string{
	"AutopilotPassthroughPort", "CountsAndLists", "DisableResyncOnSDKServer", "Example",
	"FleetAutoscaleRequestMetaData", "GKEAutopilotExtendedDurationPods", "PlayerAllocationFilter",
	"PlayerTracking", "PortPolicyNone", "PortRanges", "ProcessorAllocator", "RollingUpdateFix",
	"ScheduledAutoscaler", "SidecarContainers", "WasmAutoscaler",
}
