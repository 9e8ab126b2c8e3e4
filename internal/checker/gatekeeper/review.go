package gatekeeper

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/topdown"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// review is one object as Gatekeeper presents it to templates.
type review struct {
	file string
	// request has neither of the objects, which would lose digits on their way through it.
	request     admissionv1.AdmissionRequest
	object, old *ast.Term
	// namespace is "" for a Namespace, and for an object that names none.
	namespace string
	// isUnplaced says that it gets a namespace only when it is applied, and hasUnknownScope that it may need none.
	isUnplaced, hasUnknownScope bool
	// fields is input.review without namespaceObject, built on first use.
	fields ast.Object
}

// newReview gives an object from a file no operation and no user, as gator and Gatekeeper's audit do.
func newReview(request checker.Request) *review {
	doc, admission := request.Document, request.Admission
	r := &review{file: doc.File, object: ast.NewTerm(doc.Value), request: admissionv1.AdmissionRequest{
		Kind: metav1.GroupVersionKind(doc.Type()), Name: doc.Name(), Namespace: doc.Namespace(),
	}}

	if admission != nil {
		r.request = *admission
		r.request.Object, r.request.OldObject = runtime.RawExtension{}, runtime.RawExtension{}

		if request.Old != nil && request.Old() != nil {
			r.old = ast.NewTerm(request.Old().Value)
		}
	}

	if groupKindOf(r.object) != cluster.Namespace {
		r.namespace = cmp.Or(doc.Namespace(), r.request.Namespace)
	}

	return r
}

// withScope tells a manifest that leaves its namespace to kubectl from a cluster-scoped object. The object of a request or a suite is taken as it is.
func (r *review) withScope() *review {
	if r.namespace == "" && r.request.Operation == "" {
		isNamespaced, isKnown := openapi.IsNamespaceScoped(yaml.TypeMeta{APIVersion: terms.Text(r.object, "apiVersion"), Kind: r.request.Kind.Kind})
		r.isUnplaced, r.hasUnknownScope = isNamespaced || !isKnown, !isKnown
	}

	return r
}

func (r *review) input(parameters, namespace *ast.Term) (*ast.Term, error) {
	if r.fields == nil {
		value, err := ast.InterfaceToValue(r.request)
		if err != nil {
			return nil, err
		}

		r.fields = terms.Object(ast.NewTerm(value))
	}

	fields := r.fields.Copy()
	fields.Insert(ast.InternedTerm("object"), r.object)
	fields.Insert(ast.InternedTerm("oldObject"), cmp.Or(r.old, ast.InternedNullTerm))
	fields.Insert(ast.InternedTerm("namespaceObject"), cmp.Or(namespace, ast.InternedNullTerm))

	return ast.ObjectTerm(ast.Item(ast.InternedTerm("review"), ast.NewTerm(fields)), ast.Item(ast.InternedTerm("parameters"), parameters)), nil
}

// covers reports whether the Constraint applies, as far as that is known without the Namespace.
// The old object counts too, or one update could drop a label and add the fault.
func (c *Constraint) covers(r *review) bool {
	if c.action == "" || c.options.Webhook && !lists(c.operations, string(r.request.Operation)) {
		return false
	}

	if isNamespaced := r.namespace != "" || r.isUnplaced; !r.hasUnknownScope && !c.match.coversScope(isNamespaced) {
		return false
	}

	return c.match.covers(r.object, r.namespace) || !terms.IsAbsent(r.old) && c.match.covers(r.old, r.namespace)
}

var errNoNamespace = errors.New("missing Namespace")

// selects decides the rest of the match.
func (c *Constraint) selects(r *review, known *inventory) (bool, error) {
	namespace := known.namespaces[r.namespace]

	switch {
	case r.isUnplaced && (len(c.match.Namespaces) > 0 || !c.match.namespaceLabels.Empty() || c.readsNamespace),
		r.hasUnknownScope && c.match.coversScope(true) != c.match.coversScope(false):
		return false, errors.New("the object names no namespace, and the Constraint depends on it")
	case r.namespace == "":
		return true, nil
	case namespace == nil && c.match.needsNamespace():
		return false, fmt.Errorf("%w %s, whose labels the namespaceSelector needs", errNoNamespace, r.namespace)
	default:
		return c.match.selectsNamespace(r.namespace, namespace), nil
	}
}

// violations evaluates the template. As under Gatekeeper, a builtin that fails is undefined; the first such failure is returned too.
func (c *Constraint) violations(ctx context.Context, r *review, known *inventory) (results []*ast.Term, failure *topdown.Error, err error) {
	input, err := r.input(c.values, known.namespaces[r.namespace])
	if err != nil {
		return nil, nil, err
	}

	var (
		failures   []topdown.Error
		transcript checker.Transcript
		cancel     = topdown.NewCancel()
	)

	defer context.AfterFunc(ctx, cancel.Cancel)()

	query := topdown.NewQuery(c.query).WithCompiler(c.compiler).WithStore(known.store).WithInput(input).
		WithCancel(cancel).WithBuiltinErrorList(&failures).WithPrintHook(&transcript)

	if c.options.Trace && c.options.Log != nil {
		transcript.Steps = topdown.NewBufferTracer()
		query = query.WithQueryTracer(transcript.Steps)
	}

	err = storage.Txn(ctx, known.store, storage.TransactionParams{}, func(txn storage.Transaction) error {
		return query.WithTransaction(txn).Iter(c.limits.In(ctx), func(bindings topdown.QueryResult) error {
			result := bindings["result"]
			if _, hasMessage := cmp.Or(terms.At(result, "msg"), ast.InternedNullTerm).Value.(ast.String); !hasMessage {
				return fmt.Errorf("violation holds %v, which is not an object with a string as its msg", result)
			}

			// Gatekeeper keeps only these two keys, and so reports results that differ in others once.
			if !slices.ContainsFunc(results, func(other *ast.Term) bool { return isSameResult(result, other) }) {
				results = append(results, result)
			}

			return nil
		})
	})

	transcript.Send(c.options.Log, r.file, input.Value)

	if len(failures) > 0 {
		failure = &failures[0]
	}

	return results, failure, err
}

func isSameResult(a, b *ast.Term) bool {
	details := func(result *ast.Term) *ast.Term { return cmp.Or(terms.At(result, "details"), ast.ObjectTerm()) }

	return terms.Text(a, "msg") == terms.Text(b, "msg") && details(a).Equal(details(b))
}

// Test returns the messages that a case of a suite makes assertions on. The objects are all that the cluster holds.
func (c *Constraint) Test(ctx context.Context, request checker.Request, objects []document.Document) ([]string, error) {
	values := make([]*ast.Term, len(objects))
	for i, object := range objects {
		values[i] = ast.NewTerm(object.Value)
	}

	r, known := newReview(request), newInventory(values)
	if !c.covers(r) || c.match.Source == generated {
		return nil, nil
	}

	// Gatekeeper rejects an object whose Namespace it lacks, and a suite may assert that.
	if isSelected, missing := c.selects(r, known); missing != nil {
		return []string{missing.Error()}, nil //nolint:nilerr // it is a violation
	} else if !isSelected {
		return nil, nil
	}

	results, _, err := c.violations(ctx, r, known)

	messages := make([]string, len(results))
	for i, result := range results {
		messages[i] = terms.Text(result, "msg")
	}

	return messages, err
}
