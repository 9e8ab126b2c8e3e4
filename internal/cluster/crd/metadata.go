package crd

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
)

// The API server keeps this much of generateName, and adds five characters such as these.
const (
	maxNamePrefix = 58
	nameSuffix    = "x7k2p"
)

// readMetadata validates an object's own metadata, which no schema describes.
// It gives the object its generated name, which a schema and its rules may read.
func readMetadata(object map[string]any, isNamespaced bool) []document.SchemaFault {
	written := object["metadata"]
	encoded, _ := json.Marshal(written) // it came from JSON

	meta, faults := decode[metav1.ObjectMeta](written, encoded, document.BadMetadata)
	for i := range faults {
		faults[i].Path = slices.Concat(fieldpath.New("metadata"), faults[i].Path)
	}

	if meta == nil {
		return faults
	}

	if meta.Name == "" && meta.GenerateName != "" {
		meta.Name = meta.GenerateName[:min(len(meta.GenerateName), maxNamePrefix)] + nameSuffix
	}

	// The API server sets these itself.
	meta.Namespace, meta.Generation, meta.ManagedFields = cmp.Or(meta.Namespace, metav1.NamespaceDefault), 1, nil
	if !isNamespaced {
		meta.Namespace = ""
	}

	if errs := validation.ValidateObjectMeta(meta, isNamespaced, validation.NameIsDNSSubdomain, field.NewPath("metadata")); len(errs) > 0 {
		faults = append(faults, faultsOf(ast.MustInterfaceToValue(map[string]any{"metadata": written}), document.BadMetadata, errs)...)
	}

	readable, isMap := written.(map[string]any)
	if !isMap {
		readable = map[string]any{}
	}

	readable["name"], object["metadata"] = meta.Name, readable

	return faults
}
