package crd

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/google/cel-go/common"
	celast "github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/parser"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/version"
)

// The library is that of the newest Kubernetes. These are the first releases that are as strict as it is.
var (
	refusesFractionalBounds = version.MajorMinor(1, 36)
	chargesForMatches       = version.MajorMinor(1, 37)
)

// validateAs validates a CRD as the API server of a release does, and leaves its bounds as that server reads them.
func validateAs(ctx context.Context, kubernetes *version.Version, crd *apiextensions.CustomResourceDefinition) field.ErrorList {
	if kubernetes.LessThan(refusesFractionalBounds) {
		eachSchema(crd, truncateBounds)
	}

	errs := validation.ValidateCustomResourceDefinition(ctx, crd)
	if kubernetes.AtLeast(chargesForMatches) || !slices.ContainsFunc(errs, isAboutCost) {
		return errs
	}

	// The library has no switch for a function's cost, so the costs come from a copy without the function.
	cheaper := crd.DeepCopy()
	eachSchema(cheaper, func(schema *apiextensions.JSONSchemaProps) {
		for i, rule := range schema.XValidations {
			schema.XValidations[i].Rule, schema.XValidations[i].MessageExpression = withoutMatches(rule.Rule), withoutMatches(rule.MessageExpression)
		}
	})

	costs := slices.DeleteFunc(validation.ValidateCustomResourceDefinition(ctx, cheaper), func(err *field.Error) bool { return !isAboutCost(err) })

	return append(slices.DeleteFunc(errs, isAboutCost), costs...)
}

func isAboutCost(err *field.Error) bool {
	return err.Type == field.ErrorTypeForbidden && strings.Contains(err.Detail, "estimated") && strings.Contains(err.Detail, " cost ")
}

// eachSchema may pass a copy of a schema, so visit can change only what the schema points to.
func eachSchema(crd *apiextensions.CustomResourceDefinition, visit func(*apiextensions.JSONSchemaProps)) {
	validation.HasSchemaWith(&crd.Spec, func(root *apiextensions.JSONSchemaProps) bool {
		return validation.SchemaHas(root, func(schema *apiextensions.JSONSchemaProps) bool {
			visit(schema)

			return false
		})
	})
}

func truncateBounds(schema *apiextensions.JSONSchemaProps) {
	for _, bound := range []*float64{schema.Minimum, schema.Maximum, schema.MultipleOf} {
		if bound != nil && schema.Type == "integer" {
			*bound = math.Trunc(*bound)
		}
	}
}

// withoutMatches puts size(a) < size(b), whose cost is constant, in the place of each matches(a, b). It leaves a.matches(b).
func withoutMatches(expression string) string {
	// Without macros, the tree prints as it was written.
	plain, _ := parser.NewParser(parser.EnableOptionalSyntax(true)) // only a limit can be invalid

	tree, errs := plain.Parse(common.NewTextSource(expression))
	if len(errs.GetErrors()) > 0 {
		return expression
	}

	factory := celast.NewExprFactory()
	size := func(text celast.Expr) celast.Expr { return factory.NewCall(0, overloads.Size, text) }

	celast.PostOrderVisit(tree.Expr(), celast.NewExprVisitor(func(expr celast.Expr) {
		if call := expr.AsCall(); call.FunctionName() == overloads.Matches && !call.IsMemberFunction() && len(call.Args()) == 2 {
			expr.SetKindCase(factory.NewCall(0, operators.Less, size(call.Args()[0]), size(call.Args()[1])))
		}
	}))

	printed, err := parser.Unparse(tree.Expr(), tree.SourceInfo())
	if err != nil {
		return expression
	}

	return printed
}
