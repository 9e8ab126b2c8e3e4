// Package cel compiles and runs the CEL of admission policies and of ConstraintTemplates, with the API server's own packages.
package cel

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/admission"
	plugin "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating/patch"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"
	"sigs.k8s.io/json"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// source has the fields of a validating policy, a mutating policy, a webhook and a template's code. Each uses some of them.
type source struct {
	ParamKind        *registrationv1.ParamKind         `json:"paramKind"`
	MatchConstraints *registrationv1.MatchResources    `json:"matchConstraints"`
	FailurePolicy    *registrationv1.FailurePolicyType `json:"failurePolicy"`
	MatchConditions  []registrationv1.MatchCondition   `json:"matchConditions"`
	Variables        []registrationv1.Variable         `json:"variables"`
	Validations      []registrationv1.Validation       `json:"validations"`
	AuditAnnotations []registrationv1.AuditAnnotation  `json:"auditAnnotations"`
	Mutations        []registrationv1.Mutation         `json:"mutations"`
	// TemplateConditions is how Gatekeeper spells the match conditions. It ignores the plural.
	TemplateConditions []registrationv1.MatchCondition `json:"matchCondition"`
}

// Needs says what an expression reads beside the object and the parameters.
type Needs struct{ User, Authorizer, Namespace bool }

func (n Needs) with(other Needs) Needs {
	return Needs{User: n.User || other.User, Authorizer: n.Authorizer || other.Authorizer, Namespace: n.Namespace || other.Namespace}
}

// Program is the compiled CEL of one policy. It is safe for concurrent use.
type Program struct {
	source
	// Needs are those of all its expressions.
	Needs Needs

	// probesUser says that an expression can tell that the user is absent, and so does not end in an error.
	probesUser bool

	compiler  *plugin.CompositedCompiler
	validator validating.Validator
	// unconditional has no match conditions.
	unconditional validating.Validator
	matcher       matchconditions.Matcher
	patchers      []patch.Patcher
	budget        int64
	// These let one expression be evaluated alone.
	conditions, validations []plugin.CompilationResult
	// validationNeeds holds those of each validation, with the matchNeeds.
	matchNeeds      Needs
	validationNeeds []Needs
}

// compilation is the state of one program's compiler.
type compilation struct {
	*Program
	doc  document.Document
	path fieldpath.Path
	mode environment.Type

	variableNeeds map[string]Needs
	errs          []error
}

// begin decodes the source at a path. An API server takes only the CEL that the release before it knows, so that it can be rolled back.
func begin(doc document.Document, path fieldpath.Path, kubernetes cluster.Version, mode environment.Type) (*compilation, error) {
	c := &compilation{Program: &Program{}, doc: doc, path: path, mode: mode, variableNeeds: map[string]Needs{}}
	if err := decode(doc, path, &c.source); err != nil {
		return nil, err
	}

	create := sync.OnceValues(func() (*plugin.CompositedCompiler, error) {
		return plugin.NewCompositedCompiler(environment.MustBaseEnvSet(version.MajorMinor(1, uint(kubernetes.Minor-1)))) //nolint:gosec // a known release
	})

	if mode == environment.NewExpressions && c.Variables == nil {
		shared, _ := statelessCompilers.LoadOrStore(kubernetes, create)
		create, _ = shared.(func() (*plugin.CompositedCompiler, error))
	}

	var err error
	c.compiler, err = create()

	return c, err
}

// statelessCompilers holds one for each release. A compiler is slow to make, and only a policy with variables changes it.
var statelessCompilers sync.Map

// ErrMalformed marks a value of the wrong type, which the built-in rules report in their own words.
var ErrMalformed = errors.New("invalid value")

func decode[T any](doc document.Document, path fieldpath.Path, into *T) error {
	if value := path.In(doc.Value); value != nil {
		if err := json.UnmarshalCaseSensitivePreserveInts(terms.JSON(value.Value), into); err != nil {
			return checker.ErrorAt(doc, path, fmt.Errorf("%w: %w", ErrMalformed, err))
		}
	}

	return nil
}

// CompilePolicy compiles the spec of an admission policy, or one entry of a webhook configuration, as the API server does.
// Its error joins a checker.FieldError for each expression that the server refuses.
func CompilePolicy(doc document.Document, path fieldpath.Path, kubernetes cluster.Version) (*Program, error) {
	c, err := begin(doc, path, kubernetes, environment.NewExpressions)
	if err != nil {
		return nil, err
	}

	declared := plugin.OptionalVariableDeclarations{HasParams: c.ParamKind != nil, HasAuthorizer: true}

	// The match conditions come first, since the server refuses one that reads a variable.
	c.compileConditions("matchConditions", c.MatchConditions, declared)
	c.compileVariables(c.Variables, declared)
	c.compileMutations(declared)
	c.budget = celconfig.RuntimeCELCostBudget

	return c.finish(declared)
}

// templateVariables are those that Gatekeeper gives every template. There, params is the whole Constraint.
var templateVariables = []registrationv1.Variable{
	{Name: "anyObject", Expression: "object == null ? oldObject : object"},
	{Name: "params", Expression: "has(params.spec) && has(params.spec.parameters) ? params.spec.parameters : null"},
}

// CompileTemplate compiles the source of the engine K8sNativeValidation, as Gatekeeper does.
func CompileTemplate(doc document.Document, path fieldpath.Path) (*Program, error) {
	c, err := begin(doc, path, cluster.KubernetesReleases.Newest, environment.StoredExpressions)
	if err != nil {
		return nil, err
	}

	for i, one := range c.Variables {
		if one.Name == "anyObject" || one.Name == "params" || strings.HasPrefix(one.Name, "gatekeeper_internal_") {
			c.fail(path.Key("variables").Index(i).Key("name"), fmt.Errorf("the name %s is reserved", one.Name))
		}
	}

	if policy := c.FailurePolicy; policy != nil && *policy != registrationv1.Fail && *policy != registrationv1.Ignore {
		c.fail(path.Key("failurePolicy"), errors.New("the failurePolicy must be Fail or Ignore"))
	}

	withParams := plugin.OptionalVariableDeclarations{HasParams: true}
	c.compileVariables(templateVariables, withParams)
	c.compileVariables(c.Variables, withParams)
	c.compileConditions("matchCondition", c.TemplateConditions, plugin.OptionalVariableDeclarations{})
	c.budget, c.AuditAnnotations = celconfig.PerCallLimit, nil

	return c.finish(plugin.OptionalVariableDeclarations{})
}

func (c *compilation) fail(path fieldpath.Path, err error) {
	c.errs = append(c.errs, checker.ErrorAt(c.doc, path, err))
}

// excerpt matches the lines in which the compiler repeats the source, and its name for the text.
var excerpt = regexp.MustCompile(`\n \|.*|ERROR: <input>:`)

// note records what the compiler holds against the expression at a path, and returns what it needs.
func (c *compilation) note(result plugin.CompilationResult, path fieldpath.Path) Needs {
	if result.Error != nil {
		first, _, _ := strings.Cut(excerpt.ReplaceAllString(result.Error.Detail, ""), "\n")
		c.fail(path, errors.New("the CEL does not compile: "+strings.TrimPrefix(first, "compilation failed: ")))
	}

	needs := c.needsOf(result.ExpressionAccessor.GetExpression())
	c.Needs, c.probesUser = c.Needs.with(needs), c.probesUser || userProbe.MatchString(result.ExpressionAccessor.GetExpression())

	return needs
}

// mention matches a name wherever it stands. One inside a string only makes a verdict less certain than it is.
var mention = regexp.MustCompile(`\b(?:userInfo|authorizer|namespaceObject|variables\s*\.\??\s*(\w+))\b`)

var userProbe = regexp.MustCompile(`has\(\s*request\.userInfo|userInfo\s*(\.\?|[^.\s]|$)`)

func (c *compilation) needsOf(expression string) (needs Needs) {
	for _, found := range mention.FindAllStringSubmatch(expression, -1) {
		name := found[0]
		needs = needs.with(c.variableNeeds[found[1]]).with(Needs{User: name == "userInfo", Authorizer: name == "authorizer", Namespace: name == "namespaceObject"})
	}

	return needs
}

func (c *compilation) compile(expression plugin.ExpressionAccessor, declared plugin.OptionalVariableDeclarations, path fieldpath.Path) plugin.CompilationResult {
	result := c.compiler.CompileCELExpression(expression, declared, c.mode)
	c.note(result, path)

	return result
}

func (c *compilation) compileConditions(key string, conditions []registrationv1.MatchCondition, declared plugin.OptionalVariableDeclarations) {
	for i, one := range conditions {
		c.conditions = append(c.conditions, c.compile(new(matchconditions.MatchCondition(one)), declared, c.path.Key(key).Index(i).Key("expression")))
	}

	if conditions != nil {
		c.matcher = matchconditions.NewMatcher(c.evaluator(c.conditions), c.FailurePolicy, "policy", "validate", "")
	}
}

func (c *compilation) compileVariables(variables []registrationv1.Variable, declared plugin.OptionalVariableDeclarations) {
	for i, one := range variables {
		result := c.compiler.CompileAndStoreVariable(&validating.Variable{Name: one.Name, Expression: one.Expression}, declared, c.mode)
		c.variableNeeds[one.Name] = c.note(result, c.path.Key("variables").Index(i).Key("expression"))
	}
}

func (c *compilation) compileMutations(declared plugin.OptionalVariableDeclarations) {
	declared.HasPatchTypes = true

	for i, one := range c.Mutations {
		compile := func(key string, expression plugin.ExpressionAccessor) plugin.MutatingEvaluator {
			return plugin.NewMutatingEvaluator(c.compile(expression, declared, c.path.Key("mutations").Index(i).Key(key).Key("expression")))
		}

		if one.JSONPatch != nil {
			c.patchers = append(c.patchers, patch.NewJSONPatcher(compile("jsonPatch", &patch.JSONPatchCondition{Expression: one.JSONPatch.Expression})))
		} else if one.ApplyConfiguration != nil {
			expression := &patch.ApplyConfigurationCondition{Expression: one.ApplyConfiguration.Expression}
			c.patchers = append(c.patchers, patch.NewApplyConfigurationPatcher(compile("applyConfiguration", expression)))
		}
	}
}

// finish compiles the validations, their messages and the audit annotations. The last two get no authorizer when they run.
func (c *compilation) finish(declared plugin.OptionalVariableDeclarations) (*Program, error) {
	var (
		messages    = make([]plugin.CompilationResult, len(c.Validations))
		annotations []plugin.CompilationResult
	)

	for _, one := range c.conditions {
		c.matchNeeds = c.matchNeeds.with(c.needsOf(one.ExpressionAccessor.GetExpression()))
	}

	for i, one := range c.Validations {
		path := c.path.Key("validations").Index(i)
		c.validations = append(c.validations, c.compile(&validating.ValidationCondition{Expression: one.Expression, Message: one.Message}, declared, path.Key("expression")))
		c.validationNeeds = append(c.validationNeeds, c.matchNeeds.with(c.needsOf(one.Expression)))

		if one.MessageExpression != "" {
			message := &validating.MessageExpressionCondition{MessageExpression: one.MessageExpression}
			messages[i] = c.compile(message, plugin.OptionalVariableDeclarations{HasParams: declared.HasParams}, path.Key("messageExpression"))
		}
	}

	for i, one := range c.AuditAnnotations {
		annotation := &validating.AuditAnnotationCondition{Key: one.Key, ValueExpression: one.ValueExpression}
		annotations = append(annotations, c.compile(annotation, declared, c.path.Key("auditAnnotations").Index(i).Key("valueExpression")))
	}

	c.validator = validating.NewValidator(c.evaluator(c.validations), c.matcher, c.evaluator(annotations), c.evaluator(messages), c.FailurePolicy, nil)
	c.unconditional = validating.NewValidator(c.evaluator(c.validations), nil, c.evaluator(annotations), c.evaluator(messages), c.FailurePolicy, nil)

	return c.Program, errors.Join(c.errs...)
}

// evaluator runs expressions with their program's variables. The library's own compiles them too, and would not say which one it refuses.
type evaluator struct {
	plugin.ConditionEvaluator
	compiler *plugin.CompositedCompiler
}

func (p *Program) evaluator(expressions []plugin.CompilationResult) evaluator {
	return evaluator{ConditionEvaluator: plugin.NewCondition(expressions), compiler: p.compiler}
}

func (e evaluator) ForInput(
	ctx context.Context, attributes *admission.VersionedAttributes, request *admissionv1.AdmissionRequest,
	bindings plugin.OptionalVariableBindings, namespace *corev1.Namespace, budget int64,
) ([]plugin.EvaluationResult, int64, error) {
	return e.ConditionEvaluator.ForInput(e.compiler.CreateContext(ctx), attributes, request, bindings, namespace, budget)
}
