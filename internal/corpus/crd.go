package corpus

import (
	"fmt"
	"strings"
)

// CRD returns the YAML of a namespaced kind with the one version v1. The lines, indented by four spaces, complete that version.
func CRD(group, kind, lines string) string {
	return fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[3]s.%[1]s}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: %[2]s, plural: %[3]s}
  versions:
  - name: v1
    served: true
    storage: true`, group, kind, strings.ToLower(kind)+"s") + lines
}
