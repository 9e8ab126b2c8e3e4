package shape

import (
	"path"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetvet/fleetvet/builtins/internal/format"
)

// addBuiltInKinds derives shapes from the Go types of k8s.io/api.
func (t *Table) addBuiltInKinds(groups []apiGroup) {
	for _, group := range groups {
		for _, kind := range group.kinds {
			source := reflect.TypeOf(kind).Elem()
			t.addKind(group.apiVersion, source.Name(), t.derive(source).name)
		}
	}
}

// derive returns the shape of a struct. Of two with one name, the second is prefixed with its API group.
func (t *Table) derive(source reflect.Type) *objectType {
	if known := t.derived[source]; known != nil {
		return known
	}

	name := source.Name()
	if t.types[name] != nil {
		name = path.Base(path.Dir(source.PkgPath())) + name
	}

	object := &objectType{name: name, fields: map[string]*shape{}}
	t.derived[source], t.types[name] = object, object
	t.deriveFields(object, source)

	return object
}

func (t *Table) deriveFields(object *objectType, source reflect.Type) {
	for field := range source.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous:
			t.deriveFields(object, field.Type)
		case name == "status" && field.Type.Kind() == reflect.Struct, name == "managedFields":
			// Controllers write these, and the API server ignores them in a manifest.
			object.fields[name] = &shape{kind: kindAny}
		case name != "" && name != "-":
			object.fields[name] = t.deriveShape(field.Type)
		}
	}
}

func (t *Table) deriveShape(source reflect.Type) *shape {
	switch source {
	case reflect.TypeFor[resource.Quantity]():
		return &shape{kind: kindQuantity}
	case reflect.TypeFor[intstr.IntOrString]():
		return &shape{kind: kindIntOrString}
	case reflect.TypeFor[metav1.Time](), reflect.TypeFor[metav1.MicroTime]():
		return formatted("timestamp")
	case reflect.TypeFor[runtime.RawExtension]():
		return &shape{kind: kindAny}
	case reflect.TypeFor[[]byte]():
		return formatted("base64")
	}

	switch source.Kind() {
	case reflect.Pointer:
		pointed := t.deriveShape(source.Elem())
		pointed.pointer = true

		return pointed
	case reflect.Struct:
		return &shape{kind: kindObject, object: t.derive(source)}
	case reflect.Slice:
		return &shape{kind: kindList, elem: t.deriveShape(source.Elem())}
	case reflect.Map:
		return &shape{kind: kindMap, elem: t.deriveShape(source.Elem())}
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
