package enforced

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/cluster/apply"
	"github.com/fleetvet/fleetvet/internal/cluster/crd"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// served is how the API server serves a document's kind.
type served struct {
	resource                      metav1.GroupVersionResource
	isNamespaced, hasUnknownScope bool
	// decode is nil unless the kind's CRD is known.
	decode func(ast.Value) ast.Value
	target *cluster.Target
}

// wrongPlural matches the end that the library's guess gives a kind such as Gateway.
var wrongPlural = regexp.MustCompile(`([aeiou])ies$`)

func resourceOf(ctx context.Context, doc document.Document, target *cluster.Target) served {
	kind := doc.Type()
	guess, _ := meta.UnsafeGuessKindToResource(kind)
	guess.Resource = wrongPlural.ReplaceAllString(guess.Resource, "${1}ys")

	s := served{resource: metav1.GroupVersionResource(guess), isNamespaced: true, target: target}

	switch defined, isDefined := target.Schemas.ResourceOf(ctx, doc); {
	case isDefined:
		s.resource.Resource, s.isNamespaced, s.decode = defined.Plural, defined.IsNamespaced, defined.Decode
	case !crd.IsCustom(kind.Group):
		s.isNamespaced = !cluster.IsClusterWide(kind.Kind)
	case strings.HasSuffix(kind.Group, ".gatekeeper.sh"):
		s.isNamespaced = kind.Kind == "Config"
	default:
		s.hasUnknownScope = true
	}

	return s
}

var empties = []*ast.Term{ast.NullTerm(), ast.StringTerm(""), ast.ArrayTerm(), ast.ObjectTerm()}

// create returns the document as validating admission is shown it. Its unknown values stay as they are written.
func (s served) create(doc document.Document) (document.Document, error) {
	written := doc

	if !s.isNamespaced {
		doc.Value = terms.Without(ast.NewTerm(doc.Value), "metadata", "namespace").Value
	}

	if s.decode != nil {
		doc.Value = s.decode(doc.Value)
	}

	// The metadata of every kind passes through a Go type, which leaves out what is empty.
	for key, value := range fieldpath.Children(terms.At(ast.NewTerm(doc.Value), "metadata")) {
		if slices.ContainsFunc(empties, value.Equal) {
			doc.Value = terms.Without(ast.NewTerm(doc.Value), "metadata", terms.Text(key)).Value
		}
	}

	value, err := apply.Create(doc, s.target.Namespaces)

	// A placeholder may stand where a number or a map belongs.
	if known, gap := doc.WithoutUnknown(); err != nil && gap != nil {
		value, err = apply.Create(known, s.target.Namespaces)

		for _, path := range written.Unknown() {
			if unknown := path.In(written.Value); err == nil && unknown != nil && path[:max(len(path)-1, 0)].In(value) != nil {
				value = terms.With(ast.NewTerm(value), path, unknown).Value
			}
		}
	}

	if err != nil {
		return doc, err
	}

	// The server has set these by then. Fixed values keep the verdict the same in every run.
	for key, text := range map[string]string{"creationTimestamp": "2000-01-01T00:00:00Z", "uid": "00000000-0000-0000-0000-000000000000"} {
		value = terms.With(ast.NewTerm(value), fieldpath.New("metadata", key), ast.StringTerm(text)).Value
	}

	// Few of the core kinds count their generations, and nearly all others do.
	if doc.Value = value; doc.Type().Group != "" {
		doc.Value = terms.With(ast.NewTerm(value), fieldpath.New("metadata", "generation"), ast.InternedTerm(1)).Value
	}

	return doc, nil
}

// sent returns the review of a file's object when it is applied: as an update if the base has it, and with its defaults.
func (s served) sent(review checker.Review, request checker.Request) (_ checker.Review, err error) {
	if review.Document, err = s.create(review.Document); err != nil {
		return review, err
	}

	review.Request.Operation, review.Request.Namespace = admissionv1.Create, review.Document.Namespace()
	review.LacksDefaults = s.decode == nil && !apply.HasDefaults(review.Document.Type())

	if request.Old != nil && request.Old() != nil && request.Old().Type() == review.Document.Type() {
		if old, err := s.create(*request.Old()); err == nil {
			review.Request.Operation, review.Old = admissionv1.Update, ast.NewTerm(old.Value)
		}
	}

	return review, nil
}
