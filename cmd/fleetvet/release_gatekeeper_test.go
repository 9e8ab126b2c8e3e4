package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// listGatekeeperParameters also validates the release's Constraints against today's templates.
// Validation alone would miss a lost parameter, which a cluster prunes and does not refuse.
func listGatekeeperParameters(t *testing.T, r release) (entries []string) {
	t.Helper()

	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})

	for _, template := range decodeObjects(t, r.output(t, "export", "gatekeeper", "--only", "templates", "--config", "every-key.yaml")) {
		kind, _, _ := unstructured.NestedString(template.Object, "spec", "crd", "spec", "names", "kind")
		schema, _, _ := unstructured.NestedMap(template.Object, "spec", "crd", "spec", "validation", "openAPIV3Schema")

		if err := compiler.AddResource(kind, schema); err != nil {
			t.Fatal(err)
		}

		entries = append(entries, schemaEntries(kind, schema)...)
	}

	for _, constraint := range decodeObjects(t, r.read(t, "constraints.yaml")) {
		parameters, _, _ := unstructured.NestedMap(constraint.Object, "spec", "parameters")

		if schema, err := compiler.Compile(constraint.GetKind()); err != nil {
			t.Errorf("Constraint %s has no usable template: %v", constraint.GetName(), err)
		} else if err := schema.Validate(parameters); err != nil {
			t.Errorf("Constraint %s is refused: %v", constraint.GetName(), err)
		}
	}

	return entries
}

func schemaEntries(path string, schema map[string]any) []string {
	entries := []string{fmt.Sprintf("%s %v", path, schema["type"])}

	values, _ := schema["enum"].([]any)
	for _, value := range values {
		entries = append(entries, fmt.Sprintf("%s = %v", path, value))
	}

	for _, key := range []string{"items", "additionalProperties"} {
		if item, found := schema[key].(map[string]any); found {
			entries = append(entries, schemaEntries(path+"[]", item)...)
		}
	}

	properties, _ := schema["properties"].(map[string]any)
	for name, property := range properties {
		property, _ := property.(map[string]any)
		entries = append(entries, schemaEntries(path+"."+name, property)...)
	}

	return entries
}

func decodeObjects(t *testing.T, stream []byte) (objects []unstructured.Unstructured) {
	t.Helper()

	decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(stream))

	for {
		var object unstructured.Unstructured

		if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
			return objects
		} else if err != nil {
			t.Fatal(err)
		}

		objects = append(objects, object)
	}
}
