package cluster

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/kubernetes/scheme"
)

func TestAPIVersions(t *testing.T) {
	for api, want := range map[string][2]int{
		"policy/v1/PodDisruptionBudget":        {31, 37},
		"allocation.agones.dev/v1":             {31, 37},
		"flowcontrol.apiserver.k8s.io/v1beta3": {31, 31},
		"networking.k8s.io/v1/ServiceCIDR":     {33, 37},
		"resource.k8s.io/v1":                   {34, 37},
		"resource.k8s.io/v1beta1":              {},
		"policy/v1beta1":                       {},
	} {
		for minor := 31; minor <= 37; minor++ {
			served := slices.Contains(Profile{Kubernetes: Version{1, minor}}.APIVersions(), api)
			if served != (want[0] <= minor && minor <= want[1]) {
				t.Errorf("%s in 1.%d: served = %t", api, minor, served)
			}
		}
	}
}

type introduced interface{ APILifecycleIntroduced() (major, minor int) }

type prerelease interface {
	APILifecycleDeprecated() (major, minor int)
	APILifecycleRemoved() (major, minor int)
}

func TestTheTablesAgreeWithKubernetes(t *testing.T) {
	tables, compared := loadAPIs(), 0

	// These are the bodies of subresources, or never reach the API.
	notResources := []string{"DeploymentRollback", "Eviction", "RangeAllocation", "Scale", "TokenRequest"}

	for kind, source := range scheme.Scheme.AllKnownTypes() {
		object := reflect.New(source).Interface()
		apiVersion := kind.GroupVersion().String()

		life, hasLife := object.(introduced)
		if _, err := meta.Accessor(object); err != nil || !hasLife || slices.Contains(notResources, kind.Kind) || strings.HasPrefix(apiVersion, "internal.") {
			continue
		}

		compared++

		_, first := life.APILifecycleIntroduced()
		if end, ends := object.(prerelease); ends {
			_, deprecated := end.APILifecycleDeprecated()
			_, removed := end.APILifecycleRemoved()

			if got, want := tables.Prerelease[apiVersion][kind.Kind], [3]int{first, deprecated, removed}; got != want {
				t.Errorf("%s: got %v, want %v", kind, got, want)
			}

			continue
		}

		oldest := KubernetesReleases.Oldest.Minor
		if !slices.Contains(tables.Stable[apiVersion], kind.Kind) || max(tables.Added[apiVersion][kind.Kind], oldest) != max(first, oldest) {
			t.Errorf("%s: want it to be stable from 1.%d", kind, first)
		}
	}

	if compared < 100 {
		t.Errorf("compared only %d kinds", compared)
	}
}
