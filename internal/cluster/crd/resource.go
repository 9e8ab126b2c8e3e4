package crd

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/version"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/common"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// servedVersion is one version of a CRD, compiled.
type servedVersion struct {
	apiextensions.CustomResourceDefinitionVersion
	isNamespaced bool
	// prunes is false only for a CRD that was created under v1beta1, and still preserves unknown fields.
	prunes bool

	structural *structuralschema.Structural
	openAPI    validation.SchemaValidator
	// reusing tells faster than openAPI that an object is valid.
	reusing validate.ValueValidator
	// These say which steps of the API server have anything to do under this schema.
	hasDefaults, hasEmbedded, hasListTypes bool
	// rules is nil for a schema without CEL rules.
	rules *cel.Validator
}

func compile(crd *apiextensions.CustomResourceDefinition, served apiextensions.CustomResourceDefinitionVersion, kubernetes *version.Version) (*servedVersion, error) {
	v := &servedVersion{
		CustomResourceDefinitionVersion: served, isNamespaced: crd.Spec.Scope != apiextensions.ClusterScoped,
		prunes: crd.Spec.PreserveUnknownFields == nil || !*crd.Spec.PreserveUnknownFields,
	}

	v.Schema = cmp.Or(crd.Spec.Validation, v.Schema, &apiextensions.CustomResourceValidation{})
	v.Subresources = cmp.Or(crd.Spec.Subresources, v.Subresources, &apiextensions.CustomResourceSubresources{})

	if v.Schema.OpenAPIV3Schema == nil {
		return nil, errNoSchema
	}

	structural, err := structuralschema.NewStructural(v.Schema.OpenAPIV3Schema)
	if err != nil {
		return nil, err
	}

	// Versions may share a schema, and pruning changes its defaults.
	v.structural = structural.DeepCopy()
	if err := defaulting.PruneDefaults(v.structural); err != nil {
		return nil, err
	}

	(&structuralschema.Visitor{Structural: func(node *structuralschema.Structural) (changed bool) {
		v.hasDefaults = v.hasDefaults || node.Default.Object != nil
		v.hasEmbedded = v.hasEmbedded || node.XEmbeddedResource
		v.hasListTypes = v.hasListTypes || node.XListType != nil

		return false
	}}).Visit(v.structural)

	var openAPI spec.Schema

	stripFormat := validation.StripUnsupportedFormatsPostProcessorForVersion(kubernetes)

	err = validation.ConvertJSONSchemaPropsWithPostProcess(v.Schema.OpenAPIV3Schema, &openAPI, func(node *spec.Schema) error {
		// The library holds a number to the range of its format, which the API server of 1.34 does not.
		if node.Type.Contains("integer") || node.Type.Contains("number") {
			node.Format = ""
		}

		return stripFormat(node)
	})
	if err != nil {
		return nil, err
	}

	v.openAPI, v.rules = validation.NewSchemaValidatorFromOpenAPI(&openAPI), cel.NewValidator(v.structural, true, celconfig.PerCallLimit)
	v.reusing = newReusingValidator(&openAPI)

	return v, nil
}

// faults takes an object through the steps of the API server, in their order.
func (v *servedVersion) faults(ctx context.Context, doc document.Document, oldValue ast.Value) []document.SchemaFault {
	object, faults := v.decode(doc.Value)

	var (
		old        map[string]any
		correlated *common.CorrelatedObject
	)

	if oldValue != nil {
		old, _ = v.decode(oldValue)
		correlated = common.NewCorrelatedObject(object, old, &model.Structural{Structural: v.structural})
	}

	// A status subresource is written on its own, so a write of the object leaves it as it is.
	if v.Subresources.Status != nil {
		if delete(object, "status"); old["status"] != nil {
			object["status"] = old["status"]
		}
	}

	faults = append(faults, v.schemaFaults(doc.Value, object, old, correlated)...)
	faults = append(faults, v.scaleFaults(object, faults)...)

	if v.hasEmbedded {
		faults = append(faults, faultsOf(doc.Value, document.BadMetadata, objectmeta.Validate(ctx, nil, object, v.structural, false))...)
	}

	if v.hasListTypes && (old == nil || listtype.ValidateListSetsAndMaps(nil, v.structural, old) == nil) {
		duplicates := listtype.ValidateListSetsAndMaps(nil, v.structural, object).Filter(field.NewErrorTypeMatcher(field.ErrorTypeInvalid))
		faults = append(faults, faultsOf(doc.Value, document.DuplicateItem, duplicates)...)
	}

	// A rule may assume that the object fits its schema.
	if faults = markUncertain(doc, faults); v.rules != nil && !slices.ContainsFunc(faults, blocksRules) {
		faults = append(faults, v.ruleFaults(ctx, doc, object, old, correlated)...)
	}

	if v.Deprecated {
		fault := document.SchemaFault{Problem: document.Deprecated, Path: fieldpath.New("apiVersion")}
		if v.DeprecationWarning != nil {
			fault.Detail = *v.DeprecationWarning
		}

		faults = append(faults, fault)
	}

	return faults
}

func blocksRules(fault document.SchemaFault) bool {
	if fault.IsUncertain {
		return false
	}

	return fault.Problem == document.MissingField || fault.Problem == document.WrongType || fault.Problem == document.WrongValue
}

// decode returns the object without its unknown fields, and with its defaults.
func (v *servedVersion) decode(value ast.Value) (map[string]any, []document.SchemaFault) {
	object, _ := terms.Plain(value).(map[string]any)
	faults := readMetadata(object, v.isNamespaced)

	var unknown []string

	if v.prunes {
		unknown = pruning.PruneWithOptions(object, v.structural, true, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
		defaulting.PruneNonNullableNullsWithoutDefaults(object, v.structural)
	}

	if v.hasEmbedded {
		err, inMetadata := objectmeta.CoerceWithOptions(nil, object, v.structural, false, objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true})
		if unknown = append(unknown, inMetadata...); err != nil {
			faults = append(faults, faultsOf(value, document.BadMetadata, field.ErrorList{err})...)
		}
	}

	for _, text := range unknown[:min(len(unknown), maxFaults)] {
		faults = append(faults, v.unknownField(resolve(value, text)))
	}

	if v.hasDefaults {
		defaulting.Default(object, v.structural)
	}

	return object, faults
}

func (v *servedVersion) created(value ast.Value) ast.Value {
	object, _ := v.decode(value)
	if v.Subresources.Status != nil {
		delete(object, "status")
	}

	return ast.MustInterfaceToValue(object)
}

// unknownField adds the names that the field's map may have, and a map above or below that has this one.
func (v *servedVersion) unknownField(path fieldpath.Path) document.SchemaFault {
	here, name := parent(path), terms.Text(path[len(path)-1])
	fault := document.SchemaFault{Problem: document.UnknownField, Path: path, Known: slices.Sorted(maps.Keys(v.at(here).Properties))}

	var homes []fieldpath.Path
	for _, child := range fault.Known {
		homes = append(homes, here.Key(child))
	}

	for _, home := range append(homes, parent(here), parent(parent(here))) {
		if _, has := v.at(home).Properties[name]; has {
			fault.Home = &home

			break
		}
	}

	return fault
}

// at returns the schema of the value at a path, and an empty one where there is none.
func (v *servedVersion) at(path fieldpath.Path) *structuralschema.Structural {
	node := v.structural

	for i := range path {
		key, isKey := path.KeyAt(i)

		switch property, isProperty := node.Properties[key]; {
		case !isKey:
			node = node.Items
		case isProperty:
			node = &property
		case node.AdditionalProperties != nil:
			node = node.AdditionalProperties.Structural
		default:
			node = nil
		}

		if node == nil {
			return &structuralschema.Structural{}
		}
	}

	return node
}

// scaleFaults validates the counts that the scale subresource reads, where the schema has found nothing.
func (v *servedVersion) scaleFaults(object map[string]any, earlier []document.SchemaFault) []document.SchemaFault {
	if v.Subresources.Scale == nil {
		return nil
	}

	var faults []document.SchemaFault

	for _, text := range []string{v.Subresources.Scale.SpecReplicasPath, v.Subresources.Scale.StatusReplicasPath} {
		keys := strings.Split(strings.TrimPrefix(text, "."), ".")
		path := fieldpath.New(keys...)

		count, _, err := unstructured.NestedInt64(object, keys...)
		if (err != nil || count < 0 || count > math.MaxInt32) &&
			!slices.ContainsFunc(earlier, func(fault document.SchemaFault) bool { return path.HasPrefix(fault.Path) }) {
			detail := "must be an integer from 0 to 2147483647, since the scale subresource reads it"
			faults = append(faults, document.SchemaFault{Problem: document.WrongValue, Path: path, Detail: detail})
		}
	}

	return faults
}

func (v *servedVersion) ruleFaults(ctx context.Context, doc document.Document, object, old map[string]any, correlated *common.CorrelatedObject) []document.SchemaFault {
	var errs field.ErrorList

	// A nil map would pass for an old object.
	if old == nil {
		errs, _ = v.rules.Validate(ctx, nil, v.structural, object, nil, celconfig.RuntimeCELCostBudget)
	} else {
		errs, _ = v.rules.Validate(ctx, nil, v.structural, object, old, celconfig.RuntimeCELCostBudget, cel.WithRatcheting(correlated))
	}

	var faults []document.SchemaFault

	for _, err := range errs {
		path := resolve(doc.Value, err.Field)
		faults = append(faults, document.SchemaFault{
			Problem: document.FailedRule, Path: path, Detail: ruleDetail(err), IsUncertain: holdsUnknown(doc, v.holderOfRule(path)),
		})
	}

	return faults
}

// holderOfRule returns the outermost value that a CEL rule failing at this path may have read.
// A rule with a fieldPath reports its error below the value that it is declared on.
func (v *servedVersion) holderOfRule(path fieldpath.Path) fieldpath.Path {
	for length := range path {
		for _, rule := range v.at(path[:length]).XValidations {
			if rule.FieldPath != "" {
				return path[:length]
			}
		}
	}

	return path
}
