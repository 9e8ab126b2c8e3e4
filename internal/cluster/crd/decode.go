package crd

import (
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	kjson "sigs.k8s.io/json"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// decode reads the JSON of a value into a Go type, strictly. It returns nil if some value does not fit.
func decode[T any](value any, encoded []byte, problem document.SchemaProblem) (*T, []document.SchemaFault) {
	decoded := new(T)

	unknown, err := kjson.UnmarshalStrict(encoded, decoded, kjson.DisallowUnknownFields)
	if err != nil {
		path := culprit(value, func(part any) bool {
			encoded, _ := json.Marshal(part)
			failure := kjson.UnmarshalCaseSensitivePreserveInts(encoded, new(T))

			if failure != nil {
				err = failure
			}

			return failure != nil
		})

		return nil, []document.SchemaFault{decodingFault(path, err, problem)}
	}

	var faults []document.SchemaFault

	for _, err := range unknown {
		if unknown, isField := errors.AsType[kjson.FieldError](err); isField {
			path := resolve(ast.MustInterfaceToValue(value), unknown.FieldPath())
			faults = append(faults, document.SchemaFault{Problem: document.UnknownField, Path: path, Known: fieldsAt(reflect.TypeFor[T](), parent(path))})
		}
	}

	return decoded, faults
}

// goTypes names Go's kinds as a schema would.
var goTypes = map[reflect.Kind]string{
	reflect.String: "string", reflect.Bool: "boolean", reflect.Int32: "integer", reflect.Int64: "integer",
	reflect.Float64: "number", reflect.Slice: "array", reflect.Map: "object", reflect.Struct: "object",
}

func decodingFault(path fieldpath.Path, err error, problem document.SchemaProblem) document.SchemaFault {
	if mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err); isMismatch && goTypes[mismatch.Type.Kind()] != "" {
		return document.SchemaFault{Problem: document.WrongType, Path: path, Detail: goTypes[mismatch.Type.Kind()]}
	}

	return document.SchemaFault{Problem: problem, Path: path, Detail: "cannot be read: " + err.Error()}
}

// culprit finds the value that a decoder fails on, since its error names no list index and no map key.
// It tries each child alone, and descends into the first that fails.
func culprit(value any, fails func(any) bool) fieldpath.Path {
	below := func(step fieldpath.Path, child any, wrap func(any) any) fieldpath.Path {
		return append(step, culprit(child, func(part any) bool { return fails(wrap(part)) })...)
	}

	switch value := value.(type) {
	case map[string]any:
		if fails(map[string]any{}) {
			return nil
		}

		for _, key := range slices.Sorted(maps.Keys(value)) {
			if wrap := func(part any) any { return map[string]any{key: part} }; fails(wrap(value[key])) {
				return below(fieldpath.New(key), value[key], wrap)
			}
		}
	case []any:
		if fails([]any{}) {
			return nil
		}

		for i, item := range value {
			if wrap := func(part any) any { return []any{part} }; fails(wrap(item)) {
				return below(fieldpath.Path{}.Index(i), item, wrap)
			}
		}
	}

	return nil
}

// fieldsAt returns the JSON names of the struct at a path inside a Go type.
func fieldsAt(owner reflect.Type, path fieldpath.Path) []string {
	switch kind := owner.Kind(); {
	case kind == reflect.Pointer:
		return fieldsAt(owner.Elem(), path)
	case (kind == reflect.Slice || kind == reflect.Map) && len(path) > 0:
		return fieldsAt(owner.Elem(), path[1:])
	case kind != reflect.Struct:
		return nil
	}

	var names []string

	for _, field := range reflect.VisibleFields(owner) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if len(path) > 0 && terms.Text(path[0]) == name {
			return fieldsAt(field.Type, path[1:])
		}

		if name != "" && len(field.Index) == 1 {
			names = append(names, name)
		}
	}

	return names
}
