package helm

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
)

const schemaURL = "file:///values.schema.json"

// schemas holds each values.schema.json by its text. One that refers to
// another document is nil: half a schema could refuse what the whole allows.
type schemas struct {
	compiled map[string]*jsonschema.Schema
	// unused holds those of the latter that this release has met.
	unused map[string]bool
}

// refusal is the error of a schema that refuses the values.
type refusal struct {
	error

	// path leads to the first value that it refuses. List indexes are keys too. It is nil if a value is missing.
	path fieldpath.Path
}

// firstRefused returns the least of the paths that a validation objects to.
func firstRefused(err *jsonschema.ValidationError) []string {
	var paths [][]string

	for _, cause := range err.Causes {
		if path := firstRefused(cause); path != nil {
			paths = append(paths, path)
		}
	}

	switch reason := err.ErrorKind.(type) {
	case *kind.AdditionalProperties:
		return append(slices.Clone(err.InstanceLocation), slices.Min(reason.Properties))
	default:
		if paths != nil {
			return slices.MinFunc(paths, slices.Compare)
		}

		return append([]string(nil), err.InstanceLocation...)
	}
}

// anyURN takes a urn: reference as a schema that allows anything, as Helm does.
type anyURN struct{}

func (anyURN) Load(string) (any, error) { return true, nil }

// validate holds the values of a chart and its subcharts against their schemas.
func (s schemas) validate(chart *chartv2.Chart, values map[string]any, below []string) error {
	schema, err := s.compile(chart.Schema)
	if err != nil {
		return fmt.Errorf("values.schema.json of %s is broken: %w", chart.Name(), err)
	}

	if schema == nil && chart.Schema != nil {
		s.unused[string(chart.Schema)] = true
	} else if schema != nil {
		if invalid, ok := errors.AsType[*jsonschema.ValidationError](schema.Validate(values)); ok {
			// The first line only names the schema, and the others come in no fixed order.
			reasons := strings.Split(invalid.Error(), "\n")[1:]
			slices.Sort(reasons)

			refused := refusal{error: fmt.Errorf("values.schema.json of %s refuses the values: %s", chart.Name(), strings.Join(reasons, " "))}
			if path := firstRefused(invalid); path != nil {
				refused.path = fieldpath.New(slices.Concat(below, path)...)
			}

			return refused
		}
	}

	for _, sub := range chart.Dependencies() {
		if part, given := values[sub.Name()].(map[string]any); given {
			if err := s.validate(sub, part, append(slices.Clip(below), sub.Name())); err != nil {
				return err
			}
		}
	}

	return nil
}

func (s schemas) compile(text []byte) (*jsonschema.Schema, error) {
	if schema, known := s.compiled[string(text)]; known || text == nil {
		return schema, nil
	}

	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}

	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{"urn": anyURN{}})

	if err := compiler.AddResource(schemaURL, document); err != nil {
		return nil, err
	}

	schema, err := compiler.Compile(schemaURL)
	if _, isRemote := errors.AsType[*jsonschema.LoadURLError](err); err != nil && !isRemote {
		return nil, err
	}

	s.compiled[string(text)] = schema

	return schema, nil
}
