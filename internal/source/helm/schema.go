package helm

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
)

const schemaURL = "file:///values.schema.json"

// schemas holds each values.schema.json by its text. One that refers to
// another document is nil: half a schema could refuse what the whole allows.
type schemas map[string]*jsonschema.Schema

func (s schemas) unused() int {
	count := 0

	for _, schema := range s {
		if schema == nil {
			count++
		}
	}

	return count
}

// validate holds the values of a chart and its subcharts against their schemas.
func (s schemas) validate(chart *chartv2.Chart, values map[string]any) error {
	schema, err := s.compile(chart.Schema)
	if err != nil {
		return fmt.Errorf("values.schema.json of %s is broken: %w", chart.Name(), err)
	}

	if schema != nil {
		if err := schema.Validate(values); err != nil {
			// The first line only names the schema, and the others come in no fixed order.
			reasons := strings.Split(err.Error(), "\n")[1:]
			slices.Sort(reasons)

			return fmt.Errorf("values.schema.json of %s refuses the values: %s", chart.Name(), strings.Join(reasons, " "))
		}
	}

	for _, sub := range chart.Dependencies() {
		if part, given := values[sub.Name()].(map[string]any); given {
			if err := s.validate(sub, part); err != nil {
				return err
			}
		}
	}

	return nil
}

func (s schemas) compile(text []byte) (*jsonschema.Schema, error) {
	if schema, known := s[string(text)]; known || text == nil {
		return schema, nil
	}

	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}

	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})

	if err := compiler.AddResource(schemaURL, document); err != nil {
		return nil, err
	}

	schema, err := compiler.Compile(schemaURL)
	if _, isRemote := errors.AsType[*jsonschema.LoadURLError](err); err != nil && !isRemote {
		return nil, err
	}

	s[string(text)] = schema

	return schema, nil
}
