package cluster

import (
	"bytes"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// PolicyWords are the words of which the text of each policy has one.
var PolicyWords = []string{
	"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding",
	"gatekeeper.sh", "kyverno.io", "policies.kubewarden.io", "policy.jspolicy.com",
}

// IsPolicy reports whether the objects of a kind decide what a cluster admits.
func IsPolicy(kind schema.GroupKind) bool {
	switch part, isGatekeepers := strings.CutSuffix(kind.Group, ".gatekeeper.sh"); {
	case isGatekeepers:
		return slices.Contains([]string{"templates", "constraints", "expansion", "mutations", "config"}, part)
	case kind.Group == "admissionregistration.k8s.io":
		return slices.Contains(PolicyWords, kind.Kind)
	default:
		return ForeignEngine(kind) != ""
	}
}

// ForeignEngine names the engine of a kind of admission policy that fleetvet does not run. It returns "" for any other kind.
func ForeignEngine(kind schema.GroupKind) string {
	switch {
	case !strings.Contains(kind.Kind, "Policy"):
		return ""
	case kind.Group == "kyverno.io" && (kind.Kind == "Policy" || kind.Kind == "ClusterPolicy"),
		kind.Group == "policies.kyverno.io" && (strings.HasSuffix(kind.Kind, "ValidatingPolicy") || strings.HasSuffix(kind.Kind, "MutatingPolicy")):
		return "Kyverno"
	case kind.Group == "policies.kubewarden.io" && strings.Contains(kind.Kind, "AdmissionPolicy"):
		return "Kubewarden"
	case kind.Group == "policy.jspolicy.com" && kind.Kind == "JsPolicy":
		return "jsPolicy"
	default:
		return ""
	}
}

// MentionsPolicy reports whether a text may hold a policy that fleetvet runs.
func MentionsPolicy(text []byte) bool {
	return bytes.Contains(text, []byte("ingAdmissionPolicy")) || bytes.Contains(text, []byte(".gatekeeper.sh/v"))
}
