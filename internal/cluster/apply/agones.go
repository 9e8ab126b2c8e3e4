package apply

import (
	"reflect"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var agonesTypes = map[schema.GroupVersionKind]reflect.Type{
	{Group: "agones.dev", Version: "v1", Kind: "GameServer"}:    reflect.TypeFor[gameServer](),
	{Group: "agones.dev", Version: "v1", Kind: "GameServerSet"}: reflect.TypeFor[gameServerSet](),
}

// These types hold the parts of Agones' kinds that the rules on updates compare.
type (
	gameServerSet struct {
		Spec struct {
			Template gameServer `json:"template"`
		} `json:"spec"`
	}

	gameServer struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
		Spec     gameServerSpec    `json:"spec"`
	}

	gameServerSpec struct {
		Container  string                 `json:"container"`
		Ports      []gamePort             `json:"ports"`
		Scheduling string                 `json:"scheduling"`
		Template   corev1.PodTemplateSpec `json:"template"`
		Counters   map[string]counter     `json:"counters,omitempty"`
		Lists      map[string]list        `json:"lists,omitempty"`
		Health     struct {
			Disabled            bool  `json:"disabled"`
			PeriodSeconds       int32 `json:"periodSeconds"`
			FailureThreshold    int32 `json:"failureThreshold"`
			InitialDelaySeconds int32 `json:"initialDelaySeconds"`
		} `json:"health"`
		SDKServer struct {
			LogLevel string `json:"logLevel"`
			GRPCPort int32  `json:"grpcPort"`
			HTTPPort int32  `json:"httpPort"`
		} `json:"sdkServer"`
		Players struct {
			InitialCapacity int64 `json:"initialCapacity"`
		} `json:"players"`
		Eviction struct {
			Safe string `json:"safe"`
		} `json:"eviction"`
	}

	gamePort struct {
		Name          string `json:"name,omitempty"`
		Range         string `json:"range"`
		PortPolicy    string `json:"portPolicy"`
		Container     string `json:"container"`
		ContainerPort int32  `json:"containerPort,omitempty"`
		HostPort      int32  `json:"hostPort,omitempty"`
		Protocol      string `json:"protocol"`
	}

	counter struct {
		Count    int64  `json:"count"`
		Capacity *int64 `json:"capacity"`
	}

	list struct {
		Values   []string `json:"values"`
		Capacity *int64   `json:"capacity"`
	}
)

// defaultCapacity is that of a counter and of a list.
const defaultCapacity = 1000

func agonesDefaults(part any) {
	spec, isSpec := part.(*gameServerSpec)
	if !isSpec {
		return
	}

	if containers := spec.Template.Spec.Containers; len(containers) == 1 {
		spec.Container = containers[0].Name
	}

	for i := range spec.Ports {
		orElse(&spec.Ports[i].Container, spec.Container)
	}

	for name, one := range spec.Counters {
		orElsePointer(&one.Capacity, defaultCapacity)
		spec.Counters[name] = one
	}

	for name, one := range spec.Lists {
		orElsePointer(&one.Capacity, defaultCapacity)
		spec.Lists[name] = one
	}
}
