package apply

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// fillIn sets the defaults of every struct in a value. It has only those that lie in a field which a rule on updates compares.
func fillIn(value reflect.Value) {
	switch kind := value.Kind(); {
	case kind == reflect.Pointer && !value.IsNil():
		fillIn(value.Elem())
	case kind == reflect.Slice && value.Type().Elem().Kind() == reflect.Struct:
		for i := range value.Len() {
			fillIn(value.Index(i))
		}
	case kind == reflect.Struct && value.CanInterface():
		for _, defaults := range []func(any){podDefaults, volumeDefaults, kindDefaults, agonesDefaults} {
			defaults(value.Addr().Interface())
		}

		for _, field := range value.Fields() {
			fillIn(field)
		}
	}
}

// orElse replaces a zero value, and orElsePointer a nil pointer.
func orElse[T comparable](field *T, value T) { *field = cmp.Or(*field, value) }

func orElsePointer[T any](field **T, value T) { orElse(field, &value) }

func podDefaults(part any) {
	switch p := part.(type) {
	case *corev1.Pod:
		onlyPodDefaults(&p.Spec)
	case *corev1.PodSpec:
		orElse(&p.DNSPolicy, corev1.DNSClusterFirst)
		orElse(&p.RestartPolicy, corev1.RestartPolicyAlways)
		orElse(&p.SchedulerName, corev1.DefaultSchedulerName)
		orElsePointer(&p.SecurityContext, corev1.PodSecurityContext{})
		orElsePointer(&p.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)

		// The API server stores the account under both names.
		orElse(&p.ServiceAccountName, p.DeprecatedServiceAccount)
		p.DeprecatedServiceAccount = p.ServiceAccountName
	case *corev1.Container:
		orElse(&p.ImagePullPolicy, pullPolicyOf(p.Image))
		orElse(&p.TerminationMessagePath, corev1.TerminationMessagePathDefault)
		orElse(&p.TerminationMessagePolicy, corev1.TerminationMessageReadFile)
	case *corev1.ContainerPort:
		orElse(&p.Protocol, corev1.ProtocolTCP)
	case *corev1.Probe:
		orElse(&p.TimeoutSeconds, 1)
		orElse(&p.PeriodSeconds, 10)
		orElse(&p.SuccessThreshold, 1)
		orElse(&p.FailureThreshold, 3)
	case *corev1.HTTPGetAction:
		orElse(&p.Path, "/")
		orElse(&p.Scheme, corev1.URISchemeHTTP)
	case *corev1.GRPCAction:
		orElsePointer(&p.Service, "")
	case *corev1.ObjectFieldSelector:
		orElse(&p.APIVersion, "v1")
	case *corev1.FileKeySelector:
		orElsePointer(&p.Optional, false)
	}
}

// onlyPodDefaults are those that a Pod gets and a Pod template does not.
func onlyPodDefaults(spec *corev1.PodSpec) {
	orElsePointer(&spec.EnableServiceLinks, corev1.DefaultEnableServiceLinks)

	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			resources, ports := &containers[i].Resources, containers[i].Ports

			for name, limit := range resources.Limits {
				if _, isRequested := resources.Requests[name]; !isRequested {
					resources.Requests = with(resources.Requests, name, limit)
				}
			}

			for j := 0; spec.HostNetwork && j < len(ports); j++ {
				orElse(&ports[j].HostPort, ports[j].ContainerPort)
			}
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

// pullPolicyOf is Always for the tag latest, which an image with neither a tag nor a digest has too.
func pullPolicyOf(image string) corev1.PullPolicy {
	name, _, hasDigest := strings.Cut(image, "@")
	_, tag, hasTag := strings.Cut(name[strings.LastIndex(name, "/")+1:], ":")

	if tag == "latest" || image != "" && !hasTag && !hasDigest {
		return corev1.PullAlways
	}

	return corev1.PullIfNotPresent
}

func volumeDefaults(part any) {
	switch p := part.(type) {
	case *corev1.VolumeSource:
		if *p == (corev1.VolumeSource{}) {
			p.EmptyDir = &corev1.EmptyDirVolumeSource{}
		}
	case *corev1.SecretVolumeSource:
		orElsePointer(&p.DefaultMode, corev1.SecretVolumeSourceDefaultMode)
	case *corev1.ConfigMapVolumeSource:
		orElsePointer(&p.DefaultMode, corev1.ConfigMapVolumeSourceDefaultMode)
	case *corev1.DownwardAPIVolumeSource:
		orElsePointer(&p.DefaultMode, corev1.DownwardAPIVolumeSourceDefaultMode)
	case *corev1.ProjectedVolumeSource:
		orElsePointer(&p.DefaultMode, corev1.ProjectedVolumeSourceDefaultMode)
	case *corev1.ServiceAccountTokenProjection:
		orElsePointer(&p.ExpirationSeconds, 3600)
	case *corev1.HostPathVolumeSource:
		orElsePointer(&p.Type, corev1.HostPathUnset)
	case *corev1.ImageVolumeSource:
		orElse(&p.PullPolicy, pullPolicyOf(p.Reference))
	case *corev1.PersistentVolumeClaimSpec:
		orElsePointer(&p.VolumeMode, corev1.PersistentVolumeFilesystem)
	case *corev1.PersistentVolumeSpec:
		orElsePointer(&p.VolumeMode, corev1.PersistentVolumeFilesystem)
	default:
		driverDefaults(part)
	}
}

func driverDefaults(part any) {
	rbd := func(pool, user, keyring *string) {
		orElse(pool, "rbd")
		orElse(user, "admin")
		orElse(keyring, "/etc/ceph/keyring")
	}

	switch p := part.(type) {
	case *corev1.ISCSIVolumeSource:
		orElse(&p.ISCSIInterface, "default")
	case *corev1.ISCSIPersistentVolumeSource:
		orElse(&p.ISCSIInterface, "default")
	case *corev1.RBDVolumeSource:
		rbd(&p.RBDPool, &p.RadosUser, &p.Keyring)
	case *corev1.RBDPersistentVolumeSource:
		rbd(&p.RBDPool, &p.RadosUser, &p.Keyring)
	case *corev1.AzureDiskVolumeSource:
		orElsePointer(&p.CachingMode, corev1.AzureDataDiskCachingReadWrite)
		orElsePointer(&p.FSType, "ext4")
		orElsePointer(&p.ReadOnly, false)
		orElsePointer(&p.Kind, corev1.AzureSharedBlobDisk)
	}
}

func kindDefaults(part any) {
	switch p := part.(type) {
	case *appsv1.StatefulSetSpec:
		orElse(&p.PodManagementPolicy, appsv1.OrderedReadyPodManagement)

		for i := range p.VolumeClaimTemplates {
			// The API server does not store the type of an embedded claim.
			p.VolumeClaimTemplates[i].TypeMeta = metav1.TypeMeta{}
			orElse(&p.VolumeClaimTemplates[i].Status.Phase, corev1.ClaimPending)
		}
	case *batchv1.JobSpec:
		if p.Parallelism == nil {
			orElsePointer(&p.Completions, 1)
		}

		orElsePointer(&p.Parallelism, 1)
		orElsePointer(&p.CompletionMode, batchv1.NonIndexedCompletion)
	case *batchv1.PodFailurePolicyOnPodConditionsPattern:
		orElse(&p.Status, corev1.ConditionTrue)
	case *corev1.Secret:
		orElse(&p.Type, corev1.SecretTypeOpaque)

		for key, text := range p.StringData {
			p.Data = with(p.Data, key, []byte(text))
		}

		p.StringData = nil
	case *corev1.ServiceSpec:
		orElse(&p.Type, corev1.ServiceTypeClusterIP)
	case *corev1.PersistentVolumeClaim:
		mirrorDataSource(&p.Spec, p.Kind != "")
	case *corev1.ResourceQuotaSpec:
		// They are compared as a set.
		slices.Sort(p.Scopes)
		p.Scopes = slices.Compact(p.Scopes)
	case *rbacv1.RoleRef:
		orElse(&p.APIGroup, rbacv1.GroupName)
	case *schedulingv1.PriorityClass:
		orElsePointer(&p.PreemptionPolicy, corev1.PreemptLowerPriority)
	case *storagev1.StorageClass:
		orElsePointer(&p.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete)
		orElsePointer(&p.VolumeBindingMode, storagev1.VolumeBindingImmediate)
	case *storagev1.CSIDriverSpec:
		orElsePointer(&p.AttachRequired, true)

		if len(p.VolumeLifecycleModes) == 0 {
			p.VolumeLifecycleModes = []storagev1.VolumeLifecycleMode{storagev1.VolumeLifecyclePersistent}
		}
	case *resourcev1.ExactDeviceRequest:
		deviceCount(&p.AllocationMode, &p.Count)
	case *resourcev1.DeviceSubRequest:
		deviceCount(&p.AllocationMode, &p.Count)
	}
}

// mirrorDataSource copies a claim's source to the other field that can hold it. A claim template is stored as written.
func mirrorDataSource(spec *corev1.PersistentVolumeClaimSpec, isClaim bool) {
	switch source, ref := spec.DataSource, spec.DataSourceRef; {
	case !isClaim:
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
