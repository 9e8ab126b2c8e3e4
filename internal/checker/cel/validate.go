package cel

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/common/types"
	"github.com/open-policy-agent/opa/v1/ast"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	plugin "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// Input is a review in the library's types, which all its policies share. It is not safe for concurrent use.
type Input struct {
	checker.Review
	attributes admission.Attributes
	versioned  func() *admission.VersionedAttributes
	namespace  func() *corev1.Namespace
}

// NewInput converts nothing until an expression runs.
func NewInput(review checker.Review) *Input {
	request := review.Request
	sender := &user.DefaultInfo{Name: request.UserInfo.Username, UID: request.UserInfo.UID, Groups: request.UserInfo.Groups, Extra: map[string][]string{}}

	for key, values := range request.UserInfo.Extra {
		sender.Extra[key] = values
	}

	var options runtime.Object
	if decoded := (&unstructured.Unstructured{}); json.Unmarshal(request.Options.Raw, &decoded.Object) == nil {
		options = decoded
	}

	in := &Input{Review: review, attributes: admission.NewAttributesRecord(
		nil, nil, schema.GroupVersionKind(request.Kind), request.Namespace, request.Name, schema.GroupVersionResource(request.Resource),
		request.SubResource, admission.Operation(request.Operation), options, request.DryRun != nil && *request.DryRun, sender,
	)}
	in.versioned = sync.OnceValue(func() *admission.VersionedAttributes { return in.with(Value(review.Object())) })
	in.namespace = sync.OnceValue(func() *corev1.Namespace { return typedNamespace(review.Namespace) })

	return in
}

// with returns the attributes of the request for another form of its object. A deletion has none.
func (in *Input) with(object runtime.Object) *admission.VersionedAttributes {
	if in.Request.Operation == admissionv1.Delete {
		object = nil
	}

	return &admission.VersionedAttributes{
		Attributes: in.attributes, VersionedKind: in.attributes.GetKind(),
		VersionedObject: admission.NewLazyObject(object), VersionedOldObject: admission.NewLazyObject(Value(in.Old)),
	}
}

func typedNamespace(term *ast.Term) *corev1.Namespace {
	if term == nil {
		return nil
	}

	// A value of the wrong type is reported at the Namespace itself.
	namespace := &corev1.Namespace{Status: corev1.NamespaceStatus{Phase: corev1.NamespaceActive}}
	_ = json.Unmarshal(terms.JSON(term.Value), namespace)
	namespace.Labels = terms.Labels(term.Value)
	namespace.Labels[cluster.NameLabel] = namespace.Name

	return namespace
}

// Violation is a validation that fails, or an error that the failure policy makes one.
type Violation struct {
	Message string
	// Path is the field that the expression stumbles over. It is nil if that cannot be told.
	Path fieldpath.Path
	// Gap, if set, is a part of the document that the expression reads and the input does not show.
	Gap   *document.Gap
	Needs Needs
	// IsAboutMissing says that the expression ends in an error because the field at Path is not there.
	IsAboutMissing bool
}

// Validate returns what the program denies.
func (p *Program) Validate(ctx context.Context, in *Input, params runtime.Object) (violations []Violation) {
	var namespace *corev1.Namespace
	if p.Needs.Namespace {
		namespace = in.namespace()
	}

	// A condition that exempts some user ends in an error if there is none. The object may still pass for everyone.
	validator := p.validator
	if (p.matchNeeds.Authorizer || p.matchNeeds.User && in.IsAnonymous) && p.matcher.Match(ctx, in.versioned(), params, nil).Error != nil {
		validator = p.unconditional
	}

	result := validator.Validate(ctx, in.attributes.GetResource(), in.versioned(), params, namespace, p.budget, nil)

	for i, decision := range result.Decisions {
		if decision.Action != validating.ActionDeny {
			continue
		}

		// An error in the match conditions, or a budget that runs out, is one decision for the whole policy. What is too costly is not run again.
		violation, t := Violation{Needs: p.Needs}, tracer{Program: p, in: in, params: params}
		if len(result.Decisions) == len(p.validations) && (decision.Evaluation != validating.EvalError || !strings.Contains(decision.Message, " cost ")) {
			violation = t.blame(ctx, i)
		}

		if violation.Message = decision.Message; violation.Gap == nil && len(in.Document.Gaps) > 0 {
			violation.Gap = gapAmong(t.run(ctx, p.conditions, in.Object()).reads, in.Document.Gaps)
		}

		violations = append(violations, violation)
	}

	for _, annotation := range result.AuditAnnotations {
		if annotation.Action == validating.AuditAnnotationActionError {
			violations = append(violations, Violation{Message: annotation.Error, Needs: p.Needs})
		}
	}

	return violations
}

// tracer evaluates failed expressions again, to see what they read.
type tracer struct {
	*Program
	in     *Input
	params runtime.Object
}

type trace struct {
	reads []read
	// failure is "" if the last expression holds, "false" if it does not, and otherwise its error.
	failure string
}

const isFalse = "false"

func (t tracer) run(ctx context.Context, expressions []plugin.CompilationResult, object *ast.Term) (result trace) {
	request := plugin.CreateAdmissionRequest(t.in.attributes, t.in.Request.Resource, t.in.Request.Kind)
	bindings := plugin.OptionalVariableBindings{VersionedParams: t.params}

	// Without results, the budget has run out, and no field is to blame.
	results, _, _ := t.evaluator(expressions).ForInput(ctx, t.in.with(traced(object, &result.reads)), request, bindings, t.in.namespace(), t.budget)

	for _, one := range results {
		if one.Error != nil {
			result.failure = one.Error.Error()
		} else if one.EvalResult != types.True {
			result.failure = isFalse
		}
	}

	return result
}

// maxSuspects is how many items of lists are tried as the cause of one violation.
const maxSuspects = 50

// blame finds the field that a validation read last, since && and all() stop at the first fault.
// filter() does not stop, so the lists that were read are emptied, and each of their items is tried alone.
func (t tracer) blame(ctx context.Context, index int) Violation {
	run := func(object *ast.Term) trace { return t.run(ctx, t.validations[index:index+1], object) }

	whole, emptied := run(t.in.Object()), t.in.Object()
	if whole.failure == "" {
		return Violation{Needs: t.Needs}
	}

	items := itemsAmong(whole.reads)
	for _, item := range items {
		emptied = terms.With(emptied, item[:len(item)-1], ast.ArrayTerm())
	}

	violation := func(pointing, depending []read) Violation {
		last := lastOf(pointing)

		return Violation{
			Path: last.path, Gap: gapAmong(depending, t.in.Document.Gaps), Needs: t.validationNeeds[index],
			IsAboutMissing: last.isMissing && whole.failure != isFalse,
		}
	}

	if len(items) == 0 {
		return violation(whole.reads, whole.reads)
	}

	// It asks for an item that is not there, or fails for another field.
	if without := run(emptied); without.failure == whole.failure {
		return violation(without.reads, whole.reads)
	}

	for _, item := range items[:min(len(items), maxSuspects)] {
		list := item[:len(item)-1]

		if alone := run(terms.With(emptied, list, ast.ArrayTerm(item.In(t.in.Document.Value)))); alone.failure == whole.failure {
			for _, one := range alone.reads {
				if len(one.path) > len(list) && one.path.HasPrefix(list) {
					one.path[len(list)] = item[len(list)]
				}
			}

			return violation(alone.reads, alone.reads)
		}
	}

	// The expression names the item by its index.
	if len(items) == 1 {
		return violation(whole.reads, whole.reads)
	}

	// Several items are at fault together.
	last := items[len(items)-1]

	return violation([]read{{path: last[:len(last)-1]}}, whole.reads)
}

// itemsAmong returns the items of the outermost lists that were read, in that order.
func itemsAmong(reads []read) (items []fieldpath.Path) {
	seen := map[string]bool{}

	for _, one := range reads {
		at := slices.IndexFunc(one.path, func(step *ast.Term) bool { return ast.ValueName(step.Value) == "number" })
		if item := one.path[:at+1]; at >= 0 && !seen[item.String()] {
			seen[item.String()], items = true, append(items, item)
		}
	}

	return items
}

// lastOf passes over the fields that an expression reads to tell what it is looking at, unless it reads no other.
func lastOf(reads []read) (last read) {
	var passed fieldpath.Path

	for _, one := range slices.Backward(reads) {
		switch key := one.path.LastKey(); {
		case len(one.path) == 1 && (key == "kind" || key == "apiVersion"):
		case key == "name" && passed == nil:
			last, passed = one, one.path
		case key != "name" && !passed.HasPrefix(one.path) && (passed == nil || one.path.HasPrefix(passed[:len(passed)-1])):
			return one
		}
	}

	return last
}

// gapAmong returns the first gap that one of the reads touches.
func gapAmong(reads []read, gaps []document.Gap) *document.Gap {
	for i, gap := range gaps {
		// An unknown key may turn out to be any of its map's.
		path := gap.Path
		if gap.Kind == document.UnknownKey {
			path = path[:max(len(path)-1, 0)]
		}

		if len(gap.Path) > 0 && slices.ContainsFunc(reads, func(one read) bool { return one.path.HasPrefix(path) || one.isWhole && path.HasPrefix(one.path) }) {
			return &gaps[i]
		}
	}

	return nil
}
