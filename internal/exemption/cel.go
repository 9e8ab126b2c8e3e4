package exemption

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
)

// CEL returns the tests that must all be true, over the variables of a matchCondition. The API server leaves
// out a field that is empty, and an error would deny, so such fields are optional. It returns none if only an audit can meet them.
func (e Exemption) CEL() []string {
	const subresource = "request.?subResource.orValue('')"

	var tests []string

	add := func(format string, args ...any) { tests = append(tests, fmt.Sprintf(format, args...)) }

	if e.Operations != nil {
		sent := slices.DeleteFunc(slices.Clone(e.Operations), func(operation admissionv1.Operation) bool { return operation == Stored })
		if len(sent) == 0 {
			return nil
		}

		add("request.operation %s", oneOf(sent))
	}

	if e.Resource != nil {
		add("request.resource.group == %s && request.resource.resource == %s", Quote(e.Resource.Group), Quote(e.Resource.Resource))
	}

	if e.Subresources != nil {
		add("%s %s", subresource, oneOf(e.Subresources))
	}

	if e.ExceptSubresources != nil {
		add("!(%s %s)", subresource, oneOf(e.ExceptSubresources))
	}

	if e.Users != nil {
		add("has(request.userInfo.username) && request.userInfo.username %s", oneOf(e.Users))
	}

	if e.Groups != nil {
		add("request.userInfo.?groups.orValue([]).exists(group, group %s)", oneOf(e.Groups))
	}

	if e.Terminating {
		add("has(object.metadata.deletionTimestamp)")
	}

	if e.Controller != nil {
		add("object.metadata.?ownerReferences.orValue([]).exists(owner, owner.?controller.orValue(false)")
		add("owner.apiVersion.startsWith(%s) && owner.kind == %s)", Quote(e.Controller.Group+"/"), Quote(e.Controller.Kind))
	}

	if e.Unchanged != nil {
		// Each object is compared with the other, to find what was removed as well as what was added.
		add("[[object, oldObject], [oldObject, object]].all(pair,\n"+
			"pair[0].all(key, key in ['metadata', 'status'] || pair[0][?key] == pair[1][?key]) &&\n"+
			"['labels', 'annotations'].all(field, dyn(pair[0].metadata[?field].orValue({})).all(key,\n"+
			"pair[0].metadata[?field][?key] == pair[1].metadata[?field][?key] ||\n"+
			"%s.exists(prefix, key.startsWith(prefix)))))", QuoteAll(e.Unchanged))
	}

	return tests
}

func oneOf[T ~string](values []T) string {
	if len(values) == 1 {
		return "== " + Quote(string(values[0]))
	}

	return "in " + QuoteAll(values)
}

// QuoteAll returns a CEL list of strings.
func QuoteAll[T ~string](values []T) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = Quote(string(value))
	}

	return "[" + strings.Join(quoted, ", ") + "]"
}

// Quote returns a CEL string, in printable ASCII.
func Quote(text string) string {
	quoted := strconv.QuoteToASCII(text)

	return "'" + strings.ReplaceAll(quoted[1:len(quoted)-1], "'", `\'`) + "'"
}
