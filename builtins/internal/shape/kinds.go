package shape

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	eventsv1 "k8s.io/api/events/v1"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	networkingv1 "k8s.io/api/networking/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// apiGroup lists kinds in a fixed order: of two types with one name, the first keeps it.
type apiGroup struct {
	apiVersion string
	kinds      []runtime.Object
}

// workloadKinds hold the types that the custom kinds are built from.
func workloadKinds() []apiGroup {
	return []apiGroup{
		{"v1", []runtime.Object{
			&corev1.Pod{}, &corev1.PodTemplate{}, &corev1.ReplicationController{}, &corev1.ConfigMap{},
			&corev1.Secret{}, &corev1.PersistentVolumeClaim{},
		}},
		{"apps/v1", []runtime.Object{
			&appsv1.Deployment{}, &appsv1.StatefulSet{}, &appsv1.DaemonSet{}, &appsv1.ReplicaSet{},
		}},
		{"batch/v1", []runtime.Object{&batchv1.Job{}, &batchv1.CronJob{}}},
	}
}

// clusterKinds are the other kinds that a stock cluster serves. CustomResourceDefinition and APIService are not in k8s.io/api.
func clusterKinds() []apiGroup {
	return []apiGroup{
		{"v1", []runtime.Object{
			&corev1.Service{}, &corev1.ServiceAccount{}, &corev1.Namespace{}, &corev1.ResourceQuota{},
			&corev1.LimitRange{}, &corev1.Endpoints{}, &corev1.Node{}, &corev1.PersistentVolume{}, //nolint:staticcheck // Endpoints is deprecated, and still served
			&corev1.Event{}, &corev1.Binding{},
		}},
		{"apps/v1", []runtime.Object{&appsv1.ControllerRevision{}}},
		{"autoscaling/v2", []runtime.Object{&autoscalingv2.HorizontalPodAutoscaler{}}},
		{"autoscaling/v1", []runtime.Object{&autoscalingv1.HorizontalPodAutoscaler{}}},
		{"networking.k8s.io/v1", []runtime.Object{
			&networkingv1.Ingress{}, &networkingv1.IngressClass{}, &networkingv1.NetworkPolicy{}, &networkingv1.IPAddress{},
			&networkingv1.ServiceCIDR{},
		}},
		{"policy/v1", []runtime.Object{&policyv1.PodDisruptionBudget{}}},
		{"rbac.authorization.k8s.io/v1", []runtime.Object{
			&rbacv1.Role{}, &rbacv1.RoleBinding{}, &rbacv1.ClusterRole{}, &rbacv1.ClusterRoleBinding{},
		}},
		{"admissionregistration.k8s.io/v1", []runtime.Object{
			&admissionv1.MutatingWebhookConfiguration{}, &admissionv1.ValidatingWebhookConfiguration{},
			&admissionv1.ValidatingAdmissionPolicy{}, &admissionv1.ValidatingAdmissionPolicyBinding{},
			&admissionv1.MutatingAdmissionPolicy{}, &admissionv1.MutatingAdmissionPolicyBinding{},
		}},
		{"authentication.k8s.io/v1", []runtime.Object{&authenticationv1.SelfSubjectReview{}, &authenticationv1.TokenReview{}}},
		{"authorization.k8s.io/v1", []runtime.Object{
			&authorizationv1.LocalSubjectAccessReview{}, &authorizationv1.SelfSubjectAccessReview{},
			&authorizationv1.SelfSubjectRulesReview{}, &authorizationv1.SubjectAccessReview{},
		}},
		{"certificates.k8s.io/v1", []runtime.Object{&certificatesv1.CertificateSigningRequest{}}},
		{"coordination.k8s.io/v1", []runtime.Object{&coordinationv1.Lease{}}},
		{"discovery.k8s.io/v1", []runtime.Object{&discoveryv1.EndpointSlice{}}},
		{"events.k8s.io/v1", []runtime.Object{&eventsv1.Event{}}},
		{"flowcontrol.apiserver.k8s.io/v1", []runtime.Object{&flowcontrolv1.FlowSchema{}, &flowcontrolv1.PriorityLevelConfiguration{}}},
		{"node.k8s.io/v1", []runtime.Object{&nodev1.RuntimeClass{}}},
		{"resource.k8s.io/v1", []runtime.Object{
			&resourcev1.DeviceClass{}, &resourcev1.ResourceClaim{}, &resourcev1.ResourceClaimTemplate{}, &resourcev1.ResourceSlice{},
		}},
		{"scheduling.k8s.io/v1", []runtime.Object{&schedulingv1.PriorityClass{}}},
		{"storage.k8s.io/v1", []runtime.Object{
			&storagev1.CSIDriver{}, &storagev1.CSINode{}, &storagev1.CSIStorageCapacity{}, &storagev1.StorageClass{},
			&storagev1.VolumeAttachment{}, &storagev1.VolumeAttributesClass{},
		}},
	}
}
