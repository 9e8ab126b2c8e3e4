package admission

import (
	"context"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/exemption"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// dropWholeObjectFindings keeps a policy about labels or images from blocking scaling or eviction.
// A Scale or an Eviction lacks its parent's fields, so such a policy would deny every one. Its finding does not
// depend on the request, so a finding is dropped if the policy repeats it for each of the subject's variants.
func (r *review) dropWholeObjectFindings(ctx context.Context, one task, faults []Fault) []Fault {
	if faults[0].Policy == nil {
		return faults
	}

	variants := r.Subject.variants()
	if variants == nil {
		return faults
	}

	type identity struct{ rule, message string }

	identify := func(found finding.Finding) identity { return identity{found.Rule, found.Message} }
	repeats := map[identity]int{}

	for i, variant := range variants {
		findings, err := r.start(ctx, one.Checker, variant).wait(ctx)
		if err != nil {
			return faults
		}

		for _, found := range findings {
			if key := identify(found); repeats[key] == i {
				repeats[key]++
			}
		}
	}

	return slices.DeleteFunc(faults, func(fault Fault) bool { return repeats[identify(fault.Finding)] == len(variants) })
}

// variants returns copies of a subresource's object with another kind and, for a Scale, with other replicas.
// It returns nil if the request is for a whole object.
func (s *Subject) variants() []document.Document {
	with := func(key string, value *ast.Term) document.Document {
		doc := s.object
		fields := without(ast.NewTerm(doc.Value), key)
		fields.Insert(ast.StringTerm(key), value)
		doc.Value = fields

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
