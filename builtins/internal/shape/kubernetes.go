package shape

import (
	"path"
	"reflect"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetvet/fleetvet/builtins/internal/format"
)

// builtInKinds come in a fixed order: of two types with one name, the first keeps it.
var builtInKinds = []struct {
	apiVersion string
	kinds      []reflect.Type
}{
	{"v1", []reflect.Type{
		reflect.TypeFor[corev1.Pod](), reflect.TypeFor[corev1.PodTemplate](), reflect.TypeFor[corev1.ReplicationController](),
		reflect.TypeFor[corev1.ConfigMap](), reflect.TypeFor[corev1.Secret](), reflect.TypeFor[corev1.Service](),
		reflect.TypeFor[corev1.ServiceAccount](), reflect.TypeFor[corev1.Namespace](), reflect.TypeFor[corev1.ResourceQuota](),
		reflect.TypeFor[corev1.LimitRange](), reflect.TypeFor[corev1.PersistentVolumeClaim](),
	}},
	{"apps/v1", []reflect.Type{
		reflect.TypeFor[appsv1.Deployment](), reflect.TypeFor[appsv1.StatefulSet](),
		reflect.TypeFor[appsv1.DaemonSet](), reflect.TypeFor[appsv1.ReplicaSet](),
	}},
	{"batch/v1", []reflect.Type{reflect.TypeFor[batchv1.Job](), reflect.TypeFor[batchv1.CronJob]()}},
	{"autoscaling/v2", []reflect.Type{reflect.TypeFor[autoscalingv2.HorizontalPodAutoscaler]()}},
	{"networking.k8s.io/v1", []reflect.Type{reflect.TypeFor[networkingv1.Ingress](), reflect.TypeFor[networkingv1.NetworkPolicy]()}},
	{"policy/v1", []reflect.Type{reflect.TypeFor[policyv1.PodDisruptionBudget]()}},
	{"rbac.authorization.k8s.io/v1", []reflect.Type{
		reflect.TypeFor[rbacv1.Role](), reflect.TypeFor[rbacv1.RoleBinding](),
		reflect.TypeFor[rbacv1.ClusterRole](), reflect.TypeFor[rbacv1.ClusterRoleBinding](),
	}},
}

// reflector derives shapes from the Go types of k8s.io/api.
type reflector struct {
	table *Table
	seen  map[reflect.Type]*objectType
}

func (t *Table) addBuiltInKinds() {
	derive := reflector{table: t, seen: map[reflect.Type]*objectType{}}

	for _, group := range builtInKinds {
		for _, kind := range group.kinds {
			t.addKind(group.apiVersion, kind.Name(), derive.object(kind).name)
		}
	}
}

func (r reflector) object(source reflect.Type) *objectType {
	if known := r.seen[source]; known != nil {
		return known
	}

	name := source.Name()
	if r.table.types[name] != nil {
		name = path.Base(path.Dir(source.PkgPath())) + name
	}

	object := &objectType{name: name, fields: map[string]*shape{}}
	r.seen[source], r.table.types[name] = object, object
	r.addFields(object, source)

	return object
}

func (r reflector) addFields(object *objectType, source reflect.Type) {
	for field := range source.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous:
			r.addFields(object, field.Type)
		case name == "status", name == "managedFields":
			// Controllers write these, and the API server ignores them in a manifest.
			object.fields[name] = &shape{kind: kindAny}
		case name != "" && name != "-":
			object.fields[name] = r.shape(field.Type)
		}
	}
}

func (r reflector) shape(source reflect.Type) *shape {
	switch source {
	case reflect.TypeFor[resource.Quantity]():
		return &shape{kind: kindQuantity}
	case reflect.TypeFor[intstr.IntOrString]():
		return &shape{kind: kindIntOrString}
	case reflect.TypeFor[metav1.Time]():
		return formatted("timestamp")
	case reflect.TypeFor[[]byte]():
		return formatted("base64")
	}

	switch source.Kind() {
	case reflect.Pointer:
		pointed := r.shape(source.Elem())
		pointed.pointer = true

		return pointed
	case reflect.Struct:
		return &shape{kind: kindObject, object: r.object(source)}
	case reflect.Slice:
		return &shape{kind: kindList, elem: r.shape(source.Elem())}
	case reflect.Map:
		return &shape{kind: kindMap, elem: r.shape(source.Elem())}
	case reflect.String:
		return &shape{kind: kindString}
	case reflect.Bool:
		return &shape{kind: kindBoolean}
	case reflect.Int32:
		return &shape{kind: kindInt32}
	case reflect.Int64:
		return &shape{kind: kindInt64}
	default:
		return &shape{kind: kindAny}
	}
}

func formatted(name string) *shape {
	check, _ := format.Lookup(name)

	return &shape{kind: kindString, format: name, hasFormat: check}
}
