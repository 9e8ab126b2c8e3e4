package exemption

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
)

// isUnchanged tests Exemption.Unchanged. The API server encodes both objects alike, so equal values have equal bytes.
func isUnchanged(request *admissionv1.AdmissionRequest, freeKeys []string) bool {
	now, isRead := readContent(request.Object.Raw, freeKeys)
	old, wasRead := readContent(request.OldObject.Raw, freeKeys)

	return isRead && wasRead && maps.Equal(now.Labels, old.Labels) && maps.Equal(now.Annotations, old.Annotations) &&
		maps.EqualFunc(now.fields, old.fields, func(a, b json.RawMessage) bool { return bytes.Equal(a, b) })
}

// content is the part of an object that must not change.
type content struct {
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`

	fields map[string]json.RawMessage
}

func readContent(object []byte, freeKeys []string) (c content, ok bool) {
	if json.Unmarshal(object, &c.fields) != nil || json.Unmarshal(c.fields["metadata"], &c) != nil {
		return content{}, false
	}

	isFree := func(key, _ string) bool {
		return slices.ContainsFunc(freeKeys, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
	}

	maps.DeleteFunc(c.Labels, isFree)
	maps.DeleteFunc(c.Annotations, isFree)
	delete(c.fields, "metadata")
	delete(c.fields, "status")

	return c, true
}
