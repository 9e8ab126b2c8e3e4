package apply

import (
	"cmp"
	_ "crypto/sha256" // without it, no image with a digest parses
	_ "embed"
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"

	"dario.cat/mergo"
	"github.com/distribution/reference"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	resourcehelper "k8s.io/component-helpers/resource"
	"sigs.k8s.io/yaml"
)

//go:embed defaults.yaml
var defaultsYAML []byte

var fixedDefaults = sync.OnceValue(func() (byType map[string]json.RawMessage) {
	must(yaml.Unmarshal(defaultsYAML, &byType))

	return byType
})

// must stops at a mistake in defaults.yaml, which no input can cause.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

// fillIn sets the defaults of every struct in a value, from the outside in.
// Those of Pods, workloads and Services are complete. Other kinds have the ones that a rule on updates compares.
func fillIn(value reflect.Value) {
	switch kind := value.Kind(); {
	case kind == reflect.Pointer && !value.IsNil():
		fillIn(value.Elem())
	case kind == reflect.Slice && value.Type().Elem().Kind() == reflect.Struct:
		for i := range value.Len() {
			fillIn(value.Index(i))
		}
	case value.Type() == reflect.TypeFor[corev1.ResourceList]():
		amounts, _ := reflect.TypeAssert[corev1.ResourceList](value)
		for name, amount := range amounts {
			amount.RoundUp(resource.Milli)
			amounts[name] = amount
		}
	case kind == reflect.Struct && value.CanInterface():
		part := value.Addr().Interface()

		if row := fixedDefaults()[value.Type().String()]; row != nil {
			fixed := reflect.New(value.Type()).Interface()
			must(json.Unmarshal(row, fixed))
			must(mergo.Merge(part, fixed, mergo.WithoutDereference))
		}

		for _, defaults := range []func(any){podDefaults, workloadDefaults, kindDefaults, agonesDefaults} {
			defaults(part)
		}

		for _, field := range value.Fields() {
			fillIn(field)
		}
	}
}

// orElse replaces a zero value, and orElsePointer a nil pointer.
func orElse[T comparable](field *T, value T) { *field = cmp.Or(*field, value) }

func orElsePointer[T any](field **T, value T) { orElse(field, &value) }

// orElseEntries adds the entries whose keys a map lacks.
func orElseEntries[Map ~map[K]V, K comparable, V any](field *Map, entries Map) {
	for key, value := range entries {
		if _, has := (*field)[key]; !has {
			*field = with(*field, key, value)
		}
	}
}

func with[Map ~map[K]V, K comparable, V any](entries Map, key K, value V) Map {
	if entries == nil {
		entries = Map{}
	}

	entries[key] = value

	return entries
}

func podDefaults(part any) {
	switch p := part.(type) {
	case *corev1.Pod:
		onlyPodDefaults(p)
	case *corev1.PodSpec:
		// The API server stores the account under both names.
		orElse(&p.ServiceAccountName, p.DeprecatedServiceAccount)
		p.DeprecatedServiceAccount = p.ServiceAccountName
	case *corev1.Container:
		orElse(&p.ImagePullPolicy, pullPolicyOf(p.Image))
	case *corev1.ImageVolumeSource:
		orElse(&p.PullPolicy, pullPolicyOf(p.Reference))
	case *corev1.VolumeSource:
		orElse(p, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	}
}

// onlyPodDefaults are those that a Pod gets and a Pod template does not.
func onlyPodDefaults(pod *corev1.Pod) {
	for _, container := range containersOf(pod) {
		orElseEntries(&container.Resources.Requests, container.Resources.Limits)

		for i := 0; pod.Spec.HostNetwork && i < len(container.Ports); i++ {
			orElse(&container.Ports[i].HostPort, container.Ports[i].ContainerPort)
		}
	}

	shared := pod.Spec.Resources
	if shared == nil || len(shared.Limits)+len(shared.Requests) == 0 {
		return
	}

	for name, limit := range resourcehelper.AggregateContainerLimits(pod, resourcehelper.PodResourcesOptions{}) {
		if _, isRequested := shared.Requests[name]; !isRequested && strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) {
			orElseEntries(&shared.Limits, corev1.ResourceList{name: limit})
		}
	}

	for name, request := range resourcehelper.AggregateContainerRequests(pod, resourcehelper.PodResourcesOptions{}) {
		if len(shared.Limits) > 0 && (name == corev1.ResourceCPU || name == corev1.ResourceMemory) {
			orElseEntries(&shared.Requests, corev1.ResourceList{name: request})
		}
	}

	orElseEntries(&shared.Requests, shared.Limits)
}

func containersOf(pod *corev1.Pod) (all []*corev1.Container) {
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range containers {
			all = append(all, &containers[i])
		}
	}

	return all
}

// pullPolicyOf is Always for the tag latest, which an image with neither a tag nor a digest has too.
func pullPolicyOf(image string) corev1.PullPolicy {
	if named, err := reference.ParseNormalizedNamed(image); err == nil {
		if tagged, hasTag := reference.TagNameOnly(named).(reference.Tagged); hasTag && tagged.Tag() == "latest" {
			return corev1.PullAlways
		}
	}

	return corev1.PullIfNotPresent
}

func workloadDefaults(part any) {
	switch p := part.(type) {
	case *appsv1.DeploymentStrategy:
		if p.Type == appsv1.RollingUpdateDeploymentStrategyType {
			orElsePointer(&p.RollingUpdate, appsv1.RollingUpdateDeployment{})
		}
	case *appsv1.DaemonSetUpdateStrategy:
		if p.Type == appsv1.RollingUpdateDaemonSetStrategyType {
			orElsePointer(&p.RollingUpdate, appsv1.RollingUpdateDaemonSet{})
		}
	case *appsv1.StatefulSetUpdateStrategy:
		if p.Type == "" {
			p.Type = appsv1.RollingUpdateStatefulSetStrategyType
			orElsePointer(&p.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
		}
	case *corev1.ReplicationController:
		if template := p.Spec.Template; template != nil {
			orElseLabels(&p.Labels, template.Labels)
			orElseLabels(&p.Spec.Selector, template.Labels)
		}
	case *batchv1.Job:
		// A CronJob's template gets none of these.
		orElseLabels(&p.Labels, p.Spec.Template.Labels)

		if p.Spec.Parallelism == nil {
			orElsePointer(&p.Spec.Completions, 1)
		}

		if p.Spec.BackoffLimitPerIndex != nil {
			orElsePointer(&p.Spec.BackoffLimit, math.MaxInt32)
		}

		if p.Spec.PodFailurePolicy != nil {
			orElsePointer(&p.Spec.PodReplacementPolicy, batchv1.Failed)
		}

		orElsePointer(&p.Spec.Parallelism, 1)
		orElsePointer(&p.Spec.BackoffLimit, 6)
		orElsePointer(&p.Spec.PodReplacementPolicy, batchv1.TerminatingOrFailed)
	}
}

func orElseLabels(field *map[string]string, labels map[string]string) {
	if len(*field) == 0 {
		*field = labels
	}
}

func serviceDefaults(spec *corev1.ServiceSpec) {
	if spec.SessionAffinity == corev1.ServiceAffinityClientIP {
		orElsePointer(&spec.SessionAffinityConfig, corev1.SessionAffinityConfig{})
	} else {
		spec.SessionAffinityConfig = nil
	}

	if spec.Type != corev1.ServiceTypeExternalName {
		orElsePointer(&spec.InternalTrafficPolicy, corev1.ServiceInternalTrafficPolicyCluster)

		if spec.Type != corev1.ServiceTypeClusterIP || len(spec.ExternalIPs) > 0 {
			orElse(&spec.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyCluster)
		}
	}

	if spec.Type == corev1.ServiceTypeLoadBalancer {
		orElsePointer(&spec.AllocateLoadBalancerNodePorts, true)
	}
}

func kindDefaults(part any) {
	switch p := part.(type) {
	case *corev1.ServiceSpec:
		serviceDefaults(p)
	case *corev1.ServicePort:
		if p.TargetPort.IntVal == 0 && p.TargetPort.StrVal == "" {
			p.TargetPort = intstr.FromInt32(p.Port)
		}
	case *corev1.Namespace:
		p.Labels = with(p.Labels, corev1.LabelMetadataName, p.Name)
	case *corev1.LimitRangeItem:
		if p.Type == corev1.LimitTypeContainer {
			orElseEntries(&p.Default, p.Max)
			orElseEntries(&p.DefaultRequest, p.Default)
			orElseEntries(&p.DefaultRequest, p.Min)
		}
	case *corev1.Secret:
		for key, text := range p.StringData {
			p.Data = with(p.Data, key, []byte(text))
		}

		p.StringData = nil
	case *appsv1.StatefulSetSpec:
		for i := range p.VolumeClaimTemplates {
			// The API server gives an embedded claim its type, whatever is written.
			p.VolumeClaimTemplates[i].TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "PersistentVolumeClaim"}
		}
	case *corev1.ResourceQuotaSpec:
		// They are compared as a set.
		slices.Sort(p.Scopes)
		p.Scopes = slices.Compact(p.Scopes)
	case *resourcev1.ExactDeviceRequest:
		deviceCount(&p.AllocationMode, &p.Count)
	case *resourcev1.DeviceSubRequest:
		deviceCount(&p.AllocationMode, &p.Count)
	}
}

// mirrorDataSource copies a claim's source to the other field that can hold it. A claim template is stored as written.
func mirrorDataSource(spec *corev1.PersistentVolumeClaimSpec) {
	switch source, ref := spec.DataSource, spec.DataSourceRef; {
	case source != nil && ref == nil:
		spec.DataSourceRef = &corev1.TypedObjectReference{APIGroup: source.APIGroup, Kind: source.Kind, Name: source.Name}
	case source == nil && ref != nil && ref.Namespace == nil:
		spec.DataSource = &corev1.TypedLocalObjectReference{APIGroup: ref.APIGroup, Kind: ref.Kind, Name: ref.Name}
	}
}

func deviceCount(mode *resourcev1.DeviceAllocationMode, count *int64) {
	if orElse(mode, resourcev1.DeviceAllocationModeExactCount); *mode == resourcev1.DeviceAllocationModeExactCount {
		orElse(count, 1)
	}
}
