package cel

import (
	"context"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apiserver/pkg/admission"
	plugin "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating/patch"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/fleetvet/fleetvet/internal/terms"
)

var builtInConverter = sync.OnceValue(func() managedfields.TypeConverter { return applyconfigurations.NewTypeConverter(scheme.Scheme) })

// Mutate returns the object as a mutating policy may leave it. It returns false if that cannot be told,
// as when the policy lacks its parameters, or merges a list of a custom resource.
func (b *Binding) Mutate(ctx context.Context, in *Input) (ast.Value, bool) {
	if isMatch, _ := b.selects(in); !isMatch {
		return in.Document.Value, true
	}

	fields, _ := terms.Plain(in.Document.Value).(map[string]any)
	request := patch.Request{
		MatchedResource: in.attributes.GetResource(), VersionedAttributes: in.with(&unstructured.Unstructured{Object: fields}), Namespace: in.namespace(),
		ObjectInterfaces: admission.NewObjectInterfacesFromScheme(runtime.NewScheme()), TypeConverter: managedfields.NewDeducedTypeConverter(),
	}

	all := b.paramsFor(in)

	for _, params := range all {
		request.OptionalVariables = plugin.OptionalVariableBindings{VersionedParams: b.converted(params)}

		if b.matcher != nil && !b.Needs.User && !b.Needs.Authorizer {
			if !b.matcher.Match(ctx, request.VersionedAttributes, request.OptionalVariables.VersionedParams, nil).Matches {
				continue
			}
		}

		if scheme.Scheme.Recognizes(in.Document.Type()) {
			request.TypeConverter = builtInConverter()
		}

		for _, patcher := range b.patchers {
			patched, err := patcher.Patch(b.compiler.CreateContext(ctx), request, b.budget)
			if err != nil {
				return nil, false
			}

			request.VersionedAttributes.UpdateObject(patched)
		}
	}

	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(request.VersionedAttributes.VersionedObject.Object())
	if err != nil || all == nil {
		return nil, false
	}

	mutated, err := ast.InterfaceToValue(fields)

	return mutated, err == nil
}
