// Package gatekeeper runs Gatekeeper's ConstraintTemplates, Constraints and ExpansionTemplates. Their Rego runs
// on our OPA and not on Gatekeeper's driver, which knows none of our builtins and rounds integers.
package gatekeeper

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/builtins"
	"github.com/fleetvet/fleetvet/internal/document"
)

func init() { builtins.Register() }

const domain = ".gatekeeper.sh"

// IsConstraint reports whether a document is a Constraint, of whatever template.
func IsConstraint(doc document.Document) bool { return doc.Type().Group == "constraints"+domain }

// IsTemplate reports whether a document is a ConstraintTemplate.
func IsTemplate(doc document.Document) bool {
	return doc.Type().GroupKind() == schema.GroupKind{Group: "templates" + domain, Kind: "ConstraintTemplate"}
}

// IsExported reports whether fleetvet has written a template or a Constraint, which then repeats the built-in rules.
func IsExported(doc document.Document) bool {
	return doc.Text("metadata", "labels", "app.kubernetes.io/managed-by") == "fleetvet"
}
