package cluster

import (
	"cmp"
	"maps"

	"github.com/open-policy-agent/opa/v1/ast"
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
	// FeatureGates and PortRanges are those of Agones, where they differ from its defaults.
	FeatureGates map[string]bool
	PortRanges   map[string]PortRange
	// MaxListItems is the limit on a list in Agones' CRDs.
	MaxListItems int64
	// SDKAccount is the service account of a GameServer that names none, and SDKNamespaces are where the install creates it.
	SDKAccount    string
	SDKNamespaces []string
	// Sidecar is set where the install changes the resources of Agones' sidecar.
	Sidecar *Sidecar
}

// Sidecar holds quantities. One that is not set is "".
type Sidecar struct{ CPURequest, CPULimit, MemoryRequest, MemoryLimit string }

// resources returns them as a container has them.
func (s Sidecar) resources() ast.Object {
	resources := ast.NewObject()

	for bound, quantities := range map[string]map[string]string{
		"requests": {"cpu": s.CPURequest, "memory": s.MemoryRequest},
		"limits":   {"cpu": s.CPULimit, "memory": s.MemoryLimit},
	} {
		set := ast.NewObject()

		for name, quantity := range quantities {
			if quantity != "" {
				set.Insert(ast.InternedTerm(name), ast.StringTerm(quantity))
			}
		}

		insertUnlessEmpty(resources, bound, set)
	}

	return resources
}

// PortRange holds the host ports that Agones gives out, both ends included.
type PortRange struct{ Min, Max int64 }

// Or fills in what the profile leaves open, gate by gate and range by range.
func (p Profile) Or(fallback Profile) Profile {
	if p.SDKNamespaces == nil {
		p.SDKNamespaces = fallback.SDKNamespaces
	}

	return Profile{
		Kubernetes:    cmp.Or(p.Kubernetes, fallback.Kubernetes),
		Agones:        cmp.Or(p.Agones, fallback.Agones),
		CloudProduct:  cmp.Or(p.CloudProduct, fallback.CloudProduct),
		FeatureGates:  merged(fallback.FeatureGates, p.FeatureGates),
		PortRanges:    merged(fallback.PortRanges, p.PortRanges),
		MaxListItems:  cmp.Or(p.MaxListItems, fallback.MaxListItems),
		SDKAccount:    cmp.Or(p.SDKAccount, fallback.SDKAccount),
		SDKNamespaces: p.SDKNamespaces,
		Sidecar:       cmp.Or(p.Sidecar, fallback.Sidecar),
	}
}

func merged[V any](below, above map[string]V) map[string]V {
	all := map[string]V{}
	maps.Copy(all, below)
	maps.Copy(all, above)

	return all
}

// Settings returns the profile's part of input.settings. It holds only what is known: the rules have the defaults.
func (p Profile) Settings() ast.Object {
	kubernetes, agones, gates, ranges := ast.NewObject(), ast.NewObject(), ast.NewObject(), ast.NewObject()

	if p.Kubernetes != (Version{}) {
		kubernetes.Insert(ast.InternedTerm("minor"), ast.InternedTerm(p.Kubernetes.Minor))
	}

	if p.Agones != (Version{}) {
		agones.Insert(ast.InternedTerm("minor"), ast.InternedTerm(p.Agones.Minor))
	}

	if p.CloudProduct != "" {
		agones.Insert(ast.InternedTerm("cloudProduct"), ast.InternedTerm(p.CloudProduct))
	}

	if p.MaxListItems > 0 {
		agones.Insert(ast.InternedTerm("maxListItems"), ast.InternedTerm(p.MaxListItems))
	}

	if p.SDKAccount != "" {
		agones.Insert(ast.InternedTerm("sdkAccount"), ast.StringTerm(p.SDKAccount))
	}

	if p.SDKNamespaces != nil {
		names := make([]*ast.Term, len(p.SDKNamespaces))
		for i, name := range p.SDKNamespaces {
			names[i] = ast.StringTerm(name)
		}

		agones.Insert(ast.InternedTerm("sdkNamespaces"), ast.ArrayTerm(names...))
	}

	if p.Sidecar != nil {
		agones.Insert(ast.InternedTerm("sidecarResources"), ast.NewTerm(p.Sidecar.resources()))
	}

	for name, on := range p.FeatureGates {
		gates.Insert(ast.StringTerm(name), ast.InternedTerm(on))
	}

	for name, ports := range p.PortRanges {
		ranges.Insert(ast.StringTerm(name), ast.ObjectTerm(ast.InternedItem("min", ports.Min), ast.InternedItem("max", ports.Max)))
	}

	settings := ast.NewObject()
	insertUnlessEmpty(agones, "featureGates", gates)
	insertUnlessEmpty(agones, "portRanges", ranges)
	insertUnlessEmpty(settings, "agones", agones)
	insertUnlessEmpty(settings, "kubernetes", kubernetes)

	return settings
}

func insertUnlessEmpty(parent ast.Object, key string, child ast.Object) {
	if child.Len() > 0 {
		parent.Insert(ast.InternedTerm(key), ast.NewTerm(child))
	}
}

// FeatureGates are those of the known releases of Agones. The defaults of the
// ones that change a verdict are in policies/lib/settings.rego.
var FeatureGates = []string{
	"AutopilotPassthroughPort", "CountsAndLists", "DisableResyncOnSDKServer", "Example",
	"FleetAutoscaleRequestMetaData", "GKEAutopilotExtendedDurationPods", "PlayerAllocationFilter",
	"PlayerTracking", "PortPolicyNone", "PortRanges", "ProcessorAllocator", "RollingUpdateFix",
	"ScheduledAutoscaler", "SidecarContainers", "WasmAutoscaler",
}
