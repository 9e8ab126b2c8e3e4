package apply

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// These stand for values that the API server chooses, so that a policy which reads one finds it.
const (
	AnyUID      = "00000000-0000-0000-0000-000000000000"
	AnyAddress  = "10.96.0.2"
	AnyNodePort = 30000
)

// Create returns the object as validating admission sees it when it is created: with its defaults, and with what the
// standard admission plugins and its namespace's LimitRanges add. A Fleet gets those of Agones, and any other kind that is not built in is returned as it is.
// It fails on a value that does not fit its field, which the API server refuses before any policy runs.
func Create(doc document.Document, namespaces cluster.Namespaces) (ast.Value, error) {
	goType := scheme.Scheme.AllKnownTypes()[doc.Type()]
	if doc.Type() == fleetKind {
		return withFleetDefaults(ast.NewTerm(doc.Value)).Value, nil
	} else if goType == nil {
		return doc.Value, nil
	}

	written := ast.NewTerm(doc.Value)
	if doc.Kind() != "Node" {
		written = terms.Without(written, "status")
	}

	object, err := decode(goType, terms.JSON(written.Value))
	if err != nil {
		return nil, err
	}

	switch typed := object.(type) {
	case *corev1.Pod:
		if !namespaces.IsEmpty() {
			ranges, _ := namespaces.Governing(cluster.LimitRange, doc)
			applyLimitRanges(typed, ranges)
		}

		admitPod(&typed.Spec)
		typed.Status = corev1.PodStatus{Phase: corev1.PodPending, QOSClass: qosClass(typed)}
	case *corev1.Service:
		allocate(&typed.Spec)
	case *batchv1.Job:
		selectOwnPods(typed)
	}

	if meta, hasMeta := object.(metav1.Object); hasMeta {
		meta.SetUID(AnyUID)
	}

	data, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}

	return ast.ValueFromReader(bytes.NewReader(data))
}

// HasDefaults reports whether Create knows those of a kind.
func HasDefaults(kind schema.GroupVersionKind) bool {
	return kind == fleetKind || scheme.Scheme.Recognizes(kind)
}

func applyLimitRanges(pod *corev1.Pod, ranges []cluster.Object) {
	for _, object := range ranges {
		// One that cannot be decoded is refused, and so gives nothing.
		decoded, _ := decode(reflect.TypeFor[corev1.LimitRange](), terms.JSON(object.Value))
		limits, isStored := decoded.(*corev1.LimitRange)

		for i := 0; isStored && i < len(limits.Spec.Limits); i++ {
			for _, container := range containersOf(pod) {
				if item := limits.Spec.Limits[i]; item.Type == corev1.LimitTypeContainer {
					orElseEntries(&container.Resources.Limits, item.Default)
					orElseEntries(&container.Resources.Requests, item.DefaultRequest)
				}
			}
		}
	}
}

// admitPod leaves out what comes from other objects: the account's token and pull secrets, and the values of a class.
func admitPod(spec *corev1.PodSpec) {
	orElse(&spec.ServiceAccountName, "default")
	spec.DeprecatedServiceAccount = spec.ServiceAccountName
	orElsePointer(&spec.Priority, 0)
	orElsePointer(&spec.PreemptionPolicy, corev1.PreemptLowerPriority)

	for _, taint := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		if !slices.ContainsFunc(spec.Tolerations, func(t corev1.Toleration) bool {
			return (t.Key == taint || t.Key == "") && (t.Effect == corev1.TaintEffectNoExecute || t.Effect == "")
		}) {
			spec.Tolerations = append(spec.Tolerations, corev1.Toleration{
				Key: taint, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: new(int64(300)),
			})
		}
	}
}

func qosClass(pod *corev1.Pod) corev1.PodQOSClass {
	owners := containersOf(pod)
	if shared := pod.Spec.Resources; shared != nil {
		owners = []*corev1.Container{{Resources: *shared}}
	}

	hasAny, isGuaranteed := false, true

	for _, owner := range owners {
		for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
			request, limit := owner.Resources.Requests[name], owner.Resources.Limits[name]
			hasAny = hasAny || !request.IsZero() || !limit.IsZero()
			isGuaranteed = isGuaranteed && !limit.IsZero() && limit.Equal(request)
		}
	}

	switch {
	case !hasAny:
		return corev1.PodQOSBestEffort
	case isGuaranteed:
		return corev1.PodQOSGuaranteed
	default:
		return corev1.PodQOSBurstable
	}
}

// allocate gives a Service its address and node ports, in a cluster with IPv4 only.
func allocate(spec *corev1.ServiceSpec) {
	if spec.Type == corev1.ServiceTypeExternalName {
		return
	}

	orElse(&spec.ClusterIP, AnyAddress)

	if len(spec.ClusterIPs) == 0 {
		spec.ClusterIPs = []string{spec.ClusterIP}
	}

	families := []corev1.IPFamily{corev1.IPv4Protocol}

	// A headless Service without a selector has no address of any family, so it may have both.
	if spec.ClusterIP == corev1.ClusterIPNone && len(spec.Selector) == 0 {
		if orElsePointer(&spec.IPFamilyPolicy, corev1.IPFamilyPolicyRequireDualStack); *spec.IPFamilyPolicy != corev1.IPFamilyPolicySingleStack {
			families = append(families, corev1.IPv6Protocol)
		}
	}

	if orElsePointer(&spec.IPFamilyPolicy, corev1.IPFamilyPolicySingleStack); len(spec.IPFamilies) == 0 {
		spec.IPFamilies = families
	}

	isBalanced := spec.Type == corev1.ServiceTypeLoadBalancer
	if isBalanced && spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal {
		orElse(&spec.HealthCheckNodePort, AnyNodePort)
	}

	for i := range spec.Ports {
		if spec.Type == corev1.ServiceTypeNodePort || isBalanced && *spec.AllocateLoadBalancerNodePorts {
			orElse(&spec.Ports[i].NodePort, AnyNodePort)
		}
	}
}

// selectOwnPods labels a Job's template, and gives the Job a selector for it.
func selectOwnPods(job *batchv1.Job) {
	if *job.Spec.ManualSelector {
		return
	}

	orElseEntries(&job.Spec.Template.Labels, map[string]string{
		"job-name": job.Name, batchv1.JobNameLabel: job.Name, "controller-uid": AnyUID, batchv1.ControllerUidLabel: AnyUID,
	})
	orElsePointer(&job.Spec.Selector, metav1.LabelSelector{})
	orElseEntries(&job.Spec.Selector.MatchLabels, map[string]string{batchv1.ControllerUidLabel: AnyUID})
}
