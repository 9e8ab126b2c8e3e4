//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/discovery"

	target "github.com/fleetvet/fleetvet/internal/cluster"
)

func TestAPIVersionsAreWhatTheServerLists(t *testing.T) {
	t.Parallel()

	client := discovery.NewDiscoveryClientForConfigOrDie(startCluster(t).config)

	version, err := client.ServerVersion()
	if err != nil {
		t.Fatal(err)
	}

	release, err := target.KubernetesReleases.Parse(version.GitVersion)
	if err != nil {
		t.Fatal(err)
	}

	_, lists, err := client.ServerGroupsAndResources()
	if err != nil {
		t.Fatal(err)
	}

	var served []string

	for _, list := range lists {
		for _, resource := range list.APIResources {
			served = append(served, list.GroupVersion, list.GroupVersion+"/"+resource.Kind)
		}
	}

	assumed := target.Profile{Kubernetes: release}.APIVersions()

	for _, api := range slices.Concat(served, assumed) {
		if isServed := slices.Contains(served, api); isServed != slices.Contains(assumed, api) && !strings.Contains(api, "agones.dev/") {
			t.Errorf("%s: served by %s = %t", api, release, isServed)
		}
	}
}
