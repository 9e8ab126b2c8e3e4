package finding

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Ref names an object. It is zero for a document that is no object.
type Ref struct {
	schema.GroupKind
	Namespace, Name string
}

// String names the object for people, as in "Fleet games/arena".
func (r Ref) String() string {
	if r.Namespace != "" && r.Name != "" {
		return r.Kind + " " + r.Namespace + "/" + r.Name
	}

	return strings.TrimSpace(r.Kind + " " + r.Name)
}

// Defaulted takes a missing namespace for "default", so that writing it out makes no other object.
func (r Ref) Defaulted() Ref {
	r.Namespace = cmp.Or(r.Namespace, "default")

	return r
}
