// Package schemas turns CRDs into the strict JSON schemas that kubeconform reads offline.
package schemas

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
)

// Write puts a schema for each CRD of the file into dir, and returns kubeconform's flags for them.
func Write(crdFile, dir string) ([]string, error) {
	if crdFile == "" {
		return nil, errors.New("name a file with Agones' CRDs, such as its install.yaml: make bench AGONES_CRDS=FILE")
	}

	data, err := os.ReadFile(crdFile)
	if err != nil {
		return nil, err
	}

	written := 0

	for _, crd := range document.Read(crdFile, data) {
		schema, err := crd.Value.Find(ast.MustParseRef("crd.spec.versions[0].schema.openAPIV3Schema")[1:])
		if err != nil {
			continue
		}

		if err := write(schema, filepath.Join(dir, strings.ToLower(crd.Text("spec", "names", "kind"))+"_v1.json")); err != nil {
			return nil, err
		}

		written++
	}

	if written == 0 {
		return nil, fmt.Errorf("%s holds no CRD", crdFile)
	}

	return []string{"-schema-location", filepath.Join(dir, "{{ .ResourceKind }}_{{ .ResourceAPIVersion }}.json")}, nil
}

func write(schema ast.Value, path string) error {
	decoded, err := ast.JSON(schema)
	if err != nil {
		return err
	}

	if root, ok := decoded.(map[string]any); ok {
		forbidUnknownFields(root)
		// A CRD leaves apiVersion, kind and metadata to the API server.
		delete(root, "additionalProperties")
	}

	data, err := json.Marshal(decoded)
	if err != nil {
		return err
	}

	return os.WriteFile(path, data, 0o644)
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
