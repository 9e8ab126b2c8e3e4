package document

import "github.com/fleetvet/fleetvet/internal/fieldpath"

// SchemaProblem says what a SchemaFault is about. The rules read the faults under input.source.schema, by these names.
type SchemaProblem string

// The problems of a custom resource.
const (
	UnknownField  SchemaProblem = "unknown"
	MissingField  SchemaProblem = "required"
	WrongType     SchemaProblem = "type"
	WrongValue    SchemaProblem = "value"
	Alternatives  SchemaProblem = "alternatives"
	DuplicateItem SchemaProblem = "duplicate"
	FailedRule    SchemaProblem = "cel"
	BadMetadata   SchemaProblem = "metadata"
	Unserved      SchemaProblem = "unserved"
	Deprecated    SchemaProblem = "deprecated"
	UnknownKind   SchemaProblem = "kind"
)

// FailedTransition is the problem of a CEL rule that only the update from the old object fails.
const FailedTransition SchemaProblem = "transition"

// BadDefinition is the problem of a CRD that the API server refuses.
const BadDefinition SchemaProblem = "definition"

// SchemaFault is what the API server's library, or a JSON schema, holds against one field.
type SchemaFault struct {
	Problem SchemaProblem  `json:"-"`
	Path    fieldpath.Path `json:"path"`
	// Detail follows the field's name in a message, as in "must be at most 5". For WrongType it lists the types, with commas.
	Detail string `json:"detail"`
	// Known lists what may stand there: field names, the values of an enum, versions or kinds.
	Known []string `json:"known,omitempty"`
	// IsUncertain says that it may be gone once the document's unknown values are filled in.
	IsUncertain bool `json:"-"`
	// Home is a map next to an unknown field whose schema has a field of that name.
	Home *fieldpath.Path `json:"home,omitempty"`
}
