package crd

import (
	"strings"
	"testing"

	"github.com/fleetvet/fleetvet/internal/document"
)

func FuzzSchemas(f *testing.F) {
	f.Add(orderedPair, "{min: 2, max: 1}")
	f.Add(oneOfTwo, "{a: b, b: c, c: d}")
	f.Add("properties: {a: {type: array, x-kubernetes-list-type: set, maxItems: 2, items: {type: string, pattern: '^a', enum: [a]}}}", "{a: [a, a, b]}")
	f.Add("additionalProperties: {type: object, required: [b], properties: {b: {x-kubernetes-int-or-string: true, default: 1}}}", "{'a.b[0]': {b: []}}")
	f.Add("properties: {a: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}}", "{a: {kind: 1, metadata: {name: /}}}")
	f.Add("properties: {a: {type: number, minimum: x, multipleOf: 0}}", "{a: 1e30}")

	f.Fuzz(func(t *testing.T, schema, spec string) {
		definition, resource := ladderCRD(schema), ladder(spec)
		schemas := schemasOf(definition)

		for _, doc := range []document.Document{definition, resource} {
			doc, left := schemas.Validate(t.Context(), doc, nil)

			for _, unchecked := range left {
				if strings.Contains(unchecked.Message, "the validator failed") {
					t.Error(unchecked.Message)
				}
			}

			for _, faults := range doc.Notes.Schema {
				for _, fault := range faults {
					if doc.YAML.Locate(fault.Path).Line < 1 {
						t.Errorf("%+v has no line", fault)
					}
				}
			}
		}
	})
}
