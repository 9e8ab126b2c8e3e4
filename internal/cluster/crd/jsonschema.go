package crd

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// jsonSchemaFaults validates against a schema of the catalog. Such a schema does not say what the API server
// does first, so this leaves out the status, drops null fields, and takes a field with a default as given.
func jsonSchemaFaults(schema *jsonschema.Schema, written ast.Value) []document.SchemaFault {
	object, _ := terms.Plain(written).(map[string]any)
	faults := readMetadata(object, true)

	delete(object, "status")
	dropNulls(object)

	if failure, failed := errors.AsType[*jsonschema.ValidationError](schema.Validate(object)); failed {
		faults = append(faults, jsonReader{root: schema, written: written}.faults(failure)...)
	}

	slices.SortStableFunc(faults, compareSubjects)

	return slices.CompactFunc(faults, func(a, b document.SchemaFault) bool { return compareSubjects(a, b) == 0 })
}

func dropNulls(value any) {
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(_ string, child any) bool {
			dropNulls(child)

			return child == nil
		})
	case []any:
		for _, item := range value {
			dropNulls(item)
		}
	}
}

// jsonReader turns the validator's tree of errors into faults.
type jsonReader struct {
	root    *jsonschema.Schema
	written ast.Value
}

func (r jsonReader) faults(err *jsonschema.ValidationError) []document.SchemaFault {
	path := r.path(err.InstanceLocation)

	switch failure := err.ErrorKind.(type) {
	case *kind.AnyOf, *kind.OneOf:
		return r.alternatives(path, err.Causes)
	case *kind.AdditionalProperties:
		return r.unknown(path, failure.Properties)
	case *kind.Required:
		return r.missing(path, failure.Missing)
	case *kind.Type:
		return []document.SchemaFault{{Problem: document.WrongType, Path: path, Detail: strings.Join(failure.Want, ",")}}
	case *kind.Enum:
		return []document.SchemaFault{enumFault(path, failure.Want)}
	case *kind.UniqueItems:
		return []document.SchemaFault{{Problem: document.DuplicateItem, Path: path.Index(failure.Duplicates[1]), Detail: "repeats an earlier item"}}
	}

	if len(err.Causes) == 0 {
		return []document.SchemaFault{{Problem: document.WrongValue, Path: path, Detail: limitDetail(err.ErrorKind)}}
	}

	var faults []document.SchemaFault
	for _, cause := range err.Causes {
		faults = append(faults, r.faults(cause)...)
	}

	return faults
}

// alternatives reports the faults of the one alternative that has the value's type, as in "null, or this object".
func (r jsonReader) alternatives(path fieldpath.Path, causes []*jsonschema.ValidationError) []document.SchemaFault {
	var (
		types   []string
		fitting [][]document.SchemaFault
	)

	for _, cause := range causes {
		if faults := r.faults(cause); len(faults) == 1 && faults[0].Problem == document.WrongType && len(faults[0].Path) == len(path) {
			types = append(types, faults[0].Detail)
		} else {
			fitting = append(fitting, faults)
		}
	}

	switch {
	case len(fitting) == 1:
		return fitting[0]
	case len(fitting) == 0 && len(types) > 0:
		return []document.SchemaFault{{Problem: document.WrongType, Path: path, Detail: strings.Join(types, ",")}}
	case slices.ContainsFunc(fitting, func(faults []document.SchemaFault) bool { return len(faults) == 0 }):
		return nil
	default:
		return []document.SchemaFault{{Problem: document.Alternatives, Path: path, Detail: "does not fit its schema's alternatives"}}
	}
}

func (r jsonReader) unknown(owner fieldpath.Path, names []string) []document.SchemaFault {
	var faults []document.SchemaFault

	known := slices.Sorted(maps.Keys(r.properties(owner)))

	for _, name := range names {
		// Every object has these, whatever its schema lists.
		if path := owner.Key(name); !slices.Contains([]string{"apiVersion", "kind", "metadata"}, terms.Text(path[0])) {
			faults = append(faults, document.SchemaFault{Problem: document.UnknownField, Path: path, Known: known})
		}
	}

	return faults
}

func (r jsonReader) missing(owner fieldpath.Path, names []string) []document.SchemaFault {
	var faults []document.SchemaFault

	properties := r.properties(owner)

	for _, name := range names {
		path := owner.Key(name)
		hasDefault := slices.ContainsFunc(expand(properties[name]), func(schema *jsonschema.Schema) bool { return schema.Default != nil })

		// A field that is there was dropped as the status, or as a null that its CRD may allow.
		if _, err := r.written.Find(ast.Ref(path)); err != nil && !hasDefault {
			faults = append(faults, document.SchemaFault{Problem: document.MissingField, Path: path})
		}
	}

	return faults
}

// properties returns the fields that the schema lists for the map at a path.
func (r jsonReader) properties(path fieldpath.Path) map[string]*jsonschema.Schema {
	schemas := expand(r.root)

	for i := range path {
		var below []*jsonschema.Schema

		for _, schema := range schemas {
			items, _ := schema.Items.(*jsonschema.Schema)
			entries, _ := schema.AdditionalProperties.(*jsonschema.Schema)

			if key, isKey := path.KeyAt(i); isKey {
				below = append(below, cmp.Or(schema.Properties[key], entries))
			} else {
				below = append(below, items, schema.Items2020)
			}
		}

		schemas = expand(below...)
	}

	properties := map[string]*jsonschema.Schema{}
	for _, schema := range schemas {
		maps.Copy(properties, schema.Properties)
	}

	return properties
}

// expand returns the schemas with all that they refer to or combine.
func expand(pending ...*jsonschema.Schema) []*jsonschema.Schema {
	var all []*jsonschema.Schema

	for ; len(pending) > 0; pending = pending[1:] {
		if next := pending[0]; next != nil && !slices.Contains(all, next) {
			all, pending = append(all, next), slices.Concat(pending, []*jsonschema.Schema{next.Ref}, next.AllOf, next.AnyOf, next.OneOf)
		}
	}

	return all
}

// path tells the indexes from the keys in a location.
func (r jsonReader) path(location []string) fieldpath.Path {
	path := fieldpath.Path{}

	for _, step := range location {
		owner, _ := r.written.Find(ast.Ref(path))
		_, isList := owner.(*ast.Array)

		if index, err := strconv.Atoi(step); err == nil && isList {
			path = path.Index(index)
		} else {
			path = path.Key(step)
		}
	}

	return path
}

func limitDetail(failure jsonschema.ErrorKind) string {
	number := func(limit *big.Rat) string {
		digits, _ := limit.FloatPrec()

		return limit.FloatString(digits)
	}

	switch failure := failure.(type) {
	case *kind.Minimum:
		return "must be at least " + number(failure.Want)
	case *kind.Maximum:
		return "must be at most " + number(failure.Want)
	case *kind.MinLength:
		return fmt.Sprintf("must have a length of at least %d", failure.Want)
	case *kind.MaxLength:
		return fmt.Sprintf("must have a length of at most %d", failure.Want)
	case *kind.Pattern:
		return fmt.Sprintf("must match the pattern '%s'", failure.Want)
	case *kind.Format:
		return "must be a string in the format " + failure.Want
	default:
		return "does not fit its schema: " + failure.LocalizedString(message.NewPrinter(language.English))
	}
}
