package export

import (
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/api/validation"
)

// annotationMargin leaves room for the annotation's key, and for the object's other annotations.
const annotationMargin = 512

// ApplyNote says that client-side kubectl apply would fail to copy an object into an annotation, or returns "".
func ApplyNote[Object any](title string, object Object) string {
	// An object that cannot be marshalled fails later, when it is printed.
	lastApplied, _ := json.Marshal(object)
	if len(lastApplied)+annotationMargin <= validation.TotalAnnotationSizeLimitB {
		return ""
	}

	return fmt.Sprintf("%s has %d KiB, and client-side apply takes less than %d; use kubectl apply --server-side",
		title, (len(lastApplied)+annotationMargin+1023)>>10, validation.TotalAnnotationSizeLimitB>>10)
}
