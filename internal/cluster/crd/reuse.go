package crd

import (
	"sync"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
)

// newReusingValidator returns the library's validator, made to keep those that it builds for fields and items.
// Building them anew for each value is most of its work. Its verdict is the same, but the paths in its errors are not.
func newReusingValidator(schema *spec.Schema) validate.ValueValidator {
	// A structural schema has one schema for each property, and one for all other keys or all items.
	type slot struct {
		isProperty bool
		name       string
	}

	var kept sync.Map

	child := func(at slot, below *spec.Schema) validate.ValueValidator {
		found, _ := kept.Load(at)

		validator, isKept := found.(validate.ValueValidator)
		if !isKept {
			validator = newReusingValidator(new(*below))
			kept.Store(at, validator)
		}

		return validator
	}

	return validate.NewSchemaValidator(schema, nil, "", strfmt.Default, func(options *validate.SchemaValidatorOptions) {
		options.NewValidatorForField = func(name string, below *spec.Schema, _ any, _ string, _ strfmt.Registry, _ ...validate.Option) validate.ValueValidator {
			if schema.AdditionalProperties != nil && below == schema.AdditionalProperties.Schema {
				return child(slot{}, below)
			}

			return child(slot{isProperty: true, name: name}, below)
		}
		options.NewValidatorForIndex = func(_ int, below *spec.Schema, _ any, _ string, _ strfmt.Registry, _ ...validate.Option) validate.ValueValidator {
			return child(slot{name: "items"}, below)
		}
	})
}
