package apply

import (
	"reflect"

	"github.com/open-policy-agent/opa/v1/ast"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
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

var fleetKind = schema.GroupVersionKind{Group: "agones.dev", Version: "v1", Kind: "Fleet"}

// withFleetDefaults adds those of the Fleet's CRD and of Agones' webhook. The rest of its template is filled in only for each GameServer.
func withFleetDefaults(fleet *ast.Term) *ast.Term {
	orElse := func(value *ast.Term, keys ...string) {
		if terms.IsAbsent(terms.At(fleet, keys...)) {
			fleet = terms.With(fleet, fieldpath.New(keys...), value)
		}
	}

	orElse(ast.InternedTerm(0), "spec", "replicas")
	orElse(ast.StringTerm("Packed"), "spec", "scheduling")
	orElse(ast.StringTerm("RollingUpdate"), "spec", "strategy", "type")

	if terms.Text(fleet, "spec", "strategy", "type") == "RollingUpdate" {
		orElse(ast.StringTerm("25%"), "spec", "strategy", "rollingUpdate", "maxSurge")
		orElse(ast.StringTerm("25%"), "spec", "strategy", "rollingUpdate", "maxUnavailable")
	}

	for _, name := range terms.Object(fleet, "spec", "template", "spec", "counters").Keys() {
		orElse(ast.InternedTerm(0), "spec", "template", "spec", "counters", terms.Text(name), "count")
		orElse(ast.InternedTerm(defaultCapacity), "spec", "template", "spec", "counters", terms.Text(name), "capacity")
	}

	for _, name := range terms.Object(fleet, "spec", "template", "spec", "lists").Keys() {
		orElse(ast.ArrayTerm(), "spec", "template", "spec", "lists", terms.Text(name), "values")
		orElse(ast.InternedTerm(defaultCapacity), "spec", "template", "spec", "lists", terms.Text(name), "capacity")
	}

	return fleet
}
