package deployment

import (
	"fmt"
	"regexp"
	"slices"
)

// GameServerAllocations are left out: they are never stored, and a review would delay the start of every game.
var defaultResources = []string{
	"fleets.agones.dev", "fleets.agones.dev/scale",
	"gameserversets.agones.dev", "gameserversets.agones.dev/scale",
	"gameservers.agones.dev",
	"fleetautoscalers.autoscaling.agones.dev",
	"gameserverallocationpolicies.multicluster.agones.dev",
	"instances.kudo.dev", "operators.kudo.dev", "operatorversions.kudo.dev",
}

// subresources change an object's spec without an update of the object.
var subresources = map[string][]string{
	"pods":              {"pods/ephemeralcontainers", "pods/resize"},
	"deployments.apps":  {"deployments.apps/scale"},
	"statefulsets.apps": {"statefulsets.apps/scale"},
}

// The core API group has no name. The webhook is sent only those of its resources that lie in a namespace.
var (
	namespacedCore = []string{
		"bindings", "configmaps", "endpoints", "events", "limitranges", "persistentvolumeclaims", "pods", "podtemplates",
		"replicationcontrollers", "resourcequotas", "secrets", "serviceaccounts", "services",
	}
	clusterScopedCore = []string{"componentstatuses", "namespaces", "nodes", "persistentvolumes"}
)

var resourceName = regexp.MustCompile(`^([a-z][-a-z0-9]*)(?:\.([a-z0-9][-a-z0-9.]*))?(/[a-z]+)?$`)

// rule is the resources of one API group.
type rule struct {
	Group     string
	Resources []string
}

func (v *values) addRules() error {
	names := slices.Concat(defaultResources, v.Resources)

	for _, name := range v.Resources {
		names = append(names, subresources[name]...)
	}

	for _, name := range names {
		parts := resourceName.FindStringSubmatch(name)
		if parts == nil {
			return fmt.Errorf("the resource %q: want a plural name with its API group, as in pods, deployments.apps or deployments.apps/scale", name)
		}

		group, resource := parts[2], parts[1]+parts[3]

		switch {
		case group == "" && slices.Contains(clusterScopedCore, parts[1]):
			return fmt.Errorf("the resource %q is cluster-scoped, and the webhook is sent only objects in a namespace", name)
		case group == "" && !slices.Contains(namespacedCore, parts[1]):
			return fmt.Errorf("the resource %q is not in the core API group: give its plural name and its group, as in deployments.apps", name)
		}

		i := slices.IndexFunc(v.Rules, func(r rule) bool { return r.Group == group })
		if i < 0 {
			i, v.Rules = len(v.Rules), append(v.Rules, rule{Group: group})
		}

		if !slices.Contains(v.Rules[i].Resources, resource) {
			v.Rules[i].Resources = append(v.Rules[i].Resources, resource)
		}
	}

	return nil
}
