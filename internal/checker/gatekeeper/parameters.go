package gatekeeper

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// ErrSchema marks a Constraint with a value that its schema refuses.
var ErrSchema = errors.New("invalid Constraint")

// parameterSchema describes a Constraint's spec, of which it knows only parameters.
type parameterSchema struct {
	structural *schema.Structural
	validator  validation.SchemaValidator
}

func readSchema(doc document.Document) (*parameterSchema, error) {
	keys := []string{"spec", "crd", "spec", "validation"}
	section := terms.At(ast.NewTerm(doc.Value), keys...)

	isLegacy := doc.Type().Version != "v1"
	if stated := terms.At(section, "legacySchema"); !terms.IsAbsent(stated) {
		isLegacy = terms.IsTrue(stated)
	}

	read, err := newSchema(terms.At(section, "openAPIV3Schema"), isLegacy)
	if err != nil {
		return nil, checker.ErrorAt(doc, fieldpath.New(keys...).Key("openAPIV3Schema"), fmt.Errorf("invalid schema of parameters: %w", err))
	}

	return read, nil
}

func newSchema(written *ast.Term, isLegacy bool) (*parameterSchema, error) {
	var (
		parameters apiextensionsv1.JSONSchemaProps
		internal   apiextensions.JSONSchemaProps
	)

	if !terms.IsAbsent(written) {
		if err := json.Unmarshal(terms.JSON(written.Value), &parameters); err != nil {
			return nil, err
		}
	}

	if isLegacy {
		allowUnknownFields(&parameters)
	}

	spec := apiextensionsv1.JSONSchemaProps{Type: "object"}
	if isLegacy || !terms.IsAbsent(written) {
		spec.Properties = map[string]apiextensionsv1.JSONSchemaProps{"parameters": parameters}
	}

	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&spec, &internal, nil); err != nil {
		return nil, err
	}

	structural, err := schema.NewStructural(&internal)
	if err != nil {
		return nil, err
	}

	if faults := schema.ValidateStructural(nil, structural); !isLegacy && len(faults) > 0 {
		return nil, faults.ToAggregate()
	}

	validator, _, err := validation.NewSchemaValidator(&internal)

	return &parameterSchema{structural: structural, validator: validator}, err
}

// allowUnknownFields opens every map of a legacy schema, which need not be structural.
func allowUnknownFields(node *apiextensionsv1.JSONSchemaProps) {
	if node.Type == "" || node.Type == "object" {
		node.XPreserveUnknownFields = new(true)
	}

	if node.Type == "array" && node.Items == nil {
		node.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &apiextensionsv1.JSONSchemaProps{}}
	}

	for _, name := range slices.Collect(maps.Keys(node.Properties)) {
		child := node.Properties[name]
		allowUnknownFields(&child)
		node.Properties[name] = child
	}

	if node.Items != nil && node.Items.Schema != nil {
		allowUnknownFields(node.Items.Schema)
	}

	if node.AdditionalProperties != nil && node.AdditionalProperties.Schema != nil {
		allowUnknownFields(node.AdditionalProperties.Schema)
	}
}

// read returns a Constraint's parameters with their defaults. As in a cluster, a map that is left out gets none.
func (s *parameterSchema) read(doc document.Document) (*ast.Term, error) {
	// ast.JSON keeps numbers as text, so the template gets every digit. Only the copy that is validated has int64s.
	spec, err := ast.JSON(terms.Object(ast.NewTerm(doc.Value), "spec"))
	if err != nil {
		return nil, err
	}

	fields, _ := spec.(map[string]any)
	maps.DeleteFunc(fields, func(key string, _ any) bool { return key != "parameters" })
	defaulting.PruneNonNullableNullsWithoutDefaults(fields, s.structural)
	defaulting.Default(fields, s.structural)

	defaulted, err := ast.InterfaceToValue(fields)
	if err != nil {
		return nil, err
	}

	// As an API server does, this reads integers as int64.
	var typed map[string]any
	if err := json.Unmarshal(terms.JSON(defaulted), &typed); err != nil {
		return nil, doc.Wrap(err)
	}

	var faults []error

	for _, fault := range validation.ValidateCustomResource(field.NewPath("spec"), typed, s.validator) {
		faults = append(faults, checker.ErrorAt(doc, checker.PathOf(ast.StringTerm(fault.Field), doc.Value), fmt.Errorf("%w: %w", ErrSchema, fault)))
	}

	for _, name := range pruning.PruneWithOptions(typed, s.structural, false, schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}) {
		faults = append(faults, unknownField(doc, "spec."+name))
	}

	slices.SortFunc(faults, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })

	if parameters := terms.At(ast.NewTerm(defaulted), "parameters"); !terms.IsAbsent(parameters) {
		return parameters, errors.Join(faults...)
	}

	return ast.ObjectTerm(), errors.Join(faults...)
}

func unknownField(doc document.Document, name string) error {
	return checker.ErrorAt(doc, checker.PathOf(ast.StringTerm(name), doc.Value), fmt.Errorf("unknown field %s in %s", name, doc.Title()))
}
