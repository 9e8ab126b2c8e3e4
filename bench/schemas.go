package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
)

// schemas turns the CRDs of a file into the strict JSON schemas that kubeconform reads offline, and returns its flag for them.
func (b *bench) schemas(crdFile string) string {
	data, err := os.ReadFile(crdFile)
	written := 0

	for _, crd := range document.Read(crdFile, data) {
		var schema map[string]any

		if value, err := crd.Value.Find(ast.MustParseRef("crd.spec.versions[0].schema.openAPIV3Schema")[1:]); err != nil || ast.As(value, &schema) != nil {
			continue
		}

		forbidUnknownFields(schema)
		// A CRD leaves apiVersion, kind and metadata to the API server.
		delete(schema, "additionalProperties")

		text, _ := json.Marshal(schema) // it was decoded from JSON
		b.write(strings.ToLower(crd.Text("spec", "names", "kind"))+"_v1.json", text)
		written++
	}

	if written == 0 {
		b.err = errors.Join(fmt.Errorf("%q holds no CRD; name a file with Agones', such as its install.yaml: make bench AGONES_CRDS=FILE", crdFile), err)
	}

	return "-schema-location=" + b.path("{{ .ResourceKind }}_{{ .ResourceAPIVersion }}.json")
}

func forbidUnknownFields(schema map[string]any) {
	children := []any{schema["items"], schema["additionalProperties"]}

	if properties, ok := schema["properties"].(map[string]any); ok {
		for _, property := range properties {
			children = append(children, property)
		}

		if schema["additionalProperties"] == nil {
			schema["additionalProperties"] = false
		}
	}

	for _, child := range children {
		if child, ok := child.(map[string]any); ok {
			forbidUnknownFields(child)
		}
	}
}
