package crd

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/cel/common"
	openapierrors "k8s.io/kube-openapi/pkg/validation/errors"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// schemaFaults validates against the OpenAPI schema. It reads the library's own errors, which say more than field errors.
func (v *servedVersion) schemaFaults(written ast.Value, object, old map[string]any, correlated *common.CorrelatedObject) []document.SchemaFault {
	if v.reusing.Validate(object).IsValid() {
		return nil
	}

	var result *validate.Result

	if old == nil {
		result = v.openAPI.Validate(object)
	} else {
		result = v.openAPI.ValidateUpdate(object, old, validation.WithRatcheting(correlated))
	}

	if result.IsValid() {
		return nil
	}

	var faults []document.SchemaFault

	for _, err := range result.Errors[:min(len(result.Errors), maxFaults)] {
		if failed, isPlain := errors.AsType[*openapierrors.Validation](err); isPlain {
			faults = append(faults, keywordFault(resolve(written, failed.Name), failed))
		} else if newerCheck.MatchString(err.Error()) {
			continue
		} else if fault, isOfBound := boundFault(written, err.Error()); isOfBound {
			faults = append(faults, fault)
		} else {
			faults = append(faults, v.combinedFault(written, err))
		}
	}

	return v.withoutConsequences(faults)
}

var (
	typeList = regexp.MustCompile(`^((string|integer|number|boolean|array|object),?)+$`)
	// plainWords rewords the library's text on a limit.
	plainWords = strings.NewReplacer(
		"should be less than or equal to", "must be at most", "should be greater than or equal to", "must be at least",
		"should", "must", " 1 chars", " 1 character", "chars", "characters", " 1 items", " 1 item", " 1 properties", " 1 entry", "properties", "entries",
	)
)

func keywordFault(path fieldpath.Path, err *openapierrors.Validation) document.SchemaFault {
	fault := document.SchemaFault{Problem: document.WrongValue, Path: path}
	text := strings.TrimPrefix(strings.TrimPrefix(err.Error(), err.Name), " in body ")

	switch err.Code() {
	case openapierrors.RequiredFailCode:
		fault.Problem = document.MissingField
	case openapierrors.EnumFailCode:
		return enumFault(path, err.Values)
	case openapierrors.PatternFailCode:
		fault.Detail = "must match the pattern " + strings.TrimPrefix(text, "should match ")
	case openapierrors.InvalidTypeCode:
		want, _, _ := strings.Cut(strings.TrimPrefix(text, "must be of type "), ":")

		// The library reports a format as a type.
		if fault.Detail = "must be a string in the format " + want; typeList.MatchString(want) {
			fault.Problem, fault.Detail = document.WrongType, want
		}
	default:
		fault.Detail = plainWords.Replace(text)
	}

	return fault
}

func enumFault(path fieldpath.Path, allowed []any) document.SchemaFault {
	fault := document.SchemaFault{Problem: document.WrongValue, Path: path}

	for _, value := range allowed {
		text, isText := value.(string)
		if !isText {
			encoded, _ := json.Marshal(value) // it came from JSON
			text = string(encoded)
		}

		fault.Known = append(fault.Known, cmp.Or(text, `""`))
	}

	return fault
}

// combinedFault reads the error of an allOf, anyOf, oneOf or not, which has its path only in its text.
func (v *servedVersion) combinedFault(written ast.Value, err error) document.SchemaFault {
	quoted, _ := strconv.QuotedPrefix(err.Error())
	name, _ := strconv.Unquote(quoted)
	text := err.Error()[len(quoted):]

	fault := document.SchemaFault{Problem: document.Alternatives, Path: resolve(written, name), Detail: strings.TrimSpace(text)}
	checks := cmp.Or(v.at(fault.Path).ValueValidation, &structuralschema.ValueValidation{})

	switch {
	case strings.Contains(text, "(oneOf)"):
		fault.Detail, fault.Known = "must match exactly one of its schema's alternatives", requiredBy(checks.OneOf)
	case strings.Contains(text, "(anyOf)"):
		fault.Detail, fault.Known = "must match at least one of its schema's alternatives", requiredBy(checks.AnyOf)
	case strings.Contains(text, "(not)"):
		fault.Detail = "is something that its schema rules out"
	}

	return fault
}

func requiredBy(alternatives []structuralschema.NestedValueValidation) []string {
	var names []string
	for _, alternative := range alternatives {
		names = append(names, alternative.Required...)
	}

	slices.Sort(names)

	return slices.Compact(names)
}

// withoutConsequences leaves one fault for one mistake. Beside a failed anyOf or oneOf, the library
// reports why its nearest alternative failed, and a value of the wrong type fails its other keywords too.
func (v *servedVersion) withoutConsequences(faults []document.SchemaFault) []document.SchemaFault {
	has := func(problem document.SchemaProblem, path fieldpath.Path) bool {
		return slices.ContainsFunc(faults, func(other document.SchemaFault) bool {
			return other.Problem == problem && fieldpath.Compare(other.Path, path) == 0
		})
	}

	kept := slices.DeleteFunc(slices.Clone(faults), func(fault document.SchemaFault) bool {
		if fault.Problem != document.MissingField {
			return fault.Problem != document.WrongType && has(document.WrongType, fault.Path)
		}

		// A field that only one alternative requires is not required.
		owner := parent(fault.Path)
		checks := cmp.Or(v.at(owner).ValueValidation, &structuralschema.ValueValidation{})

		return has(document.Alternatives, owner) && len(checks.AllOf) == 0 && !slices.Contains(checks.Required, terms.Text(fault.Path[len(owner)]))
	})

	precise := slices.DeleteFunc(slices.Clone(kept), func(fault document.SchemaFault) bool { return fault.Problem == document.Alternatives })

	kept = slices.DeleteFunc(kept, func(fault document.SchemaFault) bool {
		return fault.Problem == document.Alternatives &&
			slices.ContainsFunc(precise, func(other document.SchemaFault) bool { return other.Path.HasPrefix(fault.Path) })
	})

	slices.SortFunc(kept, compareFaults)

	return slices.CompactFunc(kept, func(a, b document.SchemaFault) bool { return compareSubjects(a, b) == 0 })
}

func faultsOf(written ast.Value, problem document.SchemaProblem, errs field.ErrorList) []document.SchemaFault {
	var faults []document.SchemaFault

	for _, err := range errs[:min(len(errs), maxFaults)] {
		faults = append(faults, document.SchemaFault{Problem: problem, Path: resolve(written, err.Field), Detail: describe(err)})
	}

	return faults
}

// regexHint is the part of apimachinery's messages that quotes a regular expression.
var regexHint = regexp.MustCompile(`\s*\((e\.g\.|regex used).*`)

// describe words a field error to follow the field's name. Its value may be a whole schema, so only a string is shown.
func describe(err *field.Error) string {
	detail, _, _ := strings.Cut(regexHint.ReplaceAllString(err.Detail, ""), "\n")

	if fault, isOfBound := boundFault(ast.NullValue, detail); isOfBound {
		return fault.Detail
	}

	// A schema's own error may give the type of the value in the value's place.
	if _, demand, isOfSchema := strings.Cut(detail, " in body "); isOfSchema {
		demand, _, _ = strings.Cut(demand, `: "`)

		return plainWords.Replace(demand)
	}

	if detail != "" {
		detail = ": " + detail
	}

	switch given, isText := err.BadValue.(string); {
	case err.Type == field.ErrorTypeRequired:
		return "is required" + detail
	case err.Type == field.ErrorTypeForbidden:
		return "is not allowed" + detail
	case err.Type == field.ErrorTypeDuplicate:
		encoded, _ := json.Marshal(err.BadValue) // it came from JSON

		return fmt.Sprintf("repeats %.80s%s", encoded, detail)
	case isText && given != "":
		return fmt.Sprintf("%.80q is not valid%s", given, detail)
	default:
		return "is not valid" + detail
	}
}

// ruleDetail returns the message of a CEL rule. The library drops it from an error with the reason FieldValueDuplicate.
func ruleDetail(err *field.Error) string {
	return cmp.Or(strings.TrimPrefix(err.Detail, "failed rule: "), strings.ToLower(err.Type.String()))
}
