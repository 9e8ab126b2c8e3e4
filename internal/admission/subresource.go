package admission

import (
	"context"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/exemption"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// markWholeObjectFaults keeps a policy about labels or images from blocking scaling or eviction.
// A Scale or an Eviction lacks its parent's fields, so such a policy would deny every one. Its finding does not
// depend on the request, so a fault is unmatched if the policy repeats it for each of the subject's variants.
func (r *review) markWholeObjectFaults(ctx context.Context, one task, faults []Fault) {
	if faults[0].Policy == nil {
		return
	}

	variants, repeats := r.Subject.variants(), map[[2]string]int{}

	for i, variant := range variants {
		verdict, err := r.start(ctx, one.Checker, variant).wait(ctx)
		if err != nil {
			return
		}

		for _, found := range verdict.Findings {
			if key := [2]string{found.Rule, found.Message}; repeats[key] == i {
				repeats[key]++
			}
		}
	}

	for i, fault := range faults {
		faults[i].IsUnmatched = variants != nil && repeats[[2]string{fault.Rule, fault.Message}] == len(variants)
	}
}

// variants returns copies of a subresource's object with another kind and, for a Scale, with other replicas.
// It returns nil if the request is for a whole object.
func (s *Subject) variants() []document.Document {
	with := func(key string, value *ast.Term) document.Document {
		doc := s.object
		doc.Value = terms.With(ast.NewTerm(doc.Value), fieldpath.New(key), value).Value

		return doc
	}
	sized := func(replicas int) document.Document {
		return with("spec", ast.ObjectTerm(ast.Item(ast.StringTerm("replicas"), ast.InternedTerm(replicas))))
	}
	renamed := func() document.Document { return with("kind", ast.StringTerm("Unknown")) }

	switch {
	case s.isScale():
		// The API server omits 0. Three sizes tell a range, such as 2 to 100, from a rule that ignores the size.
		return []document.Document{with("spec", ast.ObjectTerm()), sized(1), sized(10), renamed()}
	case !exemption.ChangesConfiguration(s.Request.SubResource):
		return []document.Document{renamed()}
	default:
		return nil
	}
}
