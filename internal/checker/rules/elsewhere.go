package rules

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/document"
)

// relation says how an object stands to a deployment that lacks its name.
type relation string

const (
	// unlisted lies where one of the deployment's builds could list it.
	unlisted relation = "unlisted"
	// sibling is deployed with a namesake of the object that seeks it, and so in another environment.
	sibling relation = "sibling"
	// unrelated may well be applied to the same cluster.
	unrelated relation = "unrelated"
)

// holder is the first of count objects that have a name, outside the deployment that seeks it, and in one relation to that.
type holder struct {
	checker.Subject
	sought   checker.Ref
	relation relation
	count    int
}

// fact returns the holder's entry in input.objects. It wraps the holder's own facts, so that no rule takes it for a member.
func (h holder) fact() fact {
	return fact{Subject: h.Subject, value: ast.ObjectTerm(
		ast.InternedItem("kind", "Elsewhere"), ast.InternedItem("of", h.sought.Kind), ast.InternedItem("name", h.sought.Name),
		ast.InternedItem("relation", string(h.relation)), ast.InternedItem("count", h.count), ast.Item(ast.InternedTerm("facts"), ast.ArrayTerm(h.Values...)),
	)}
}

// holders indexes the subjects of a run.
type holders struct {
	byName map[checker.Ref][]*checker.Subject
	// deploymentOf is by scope.
	deploymentOf map[string]string
	has          map[membership]bool
}

type membership struct {
	deployment string
	checker.Ref
}

func indexHolders(subjects []checker.Subject) holders {
	x := holders{byName: map[checker.Ref][]*checker.Subject{}, deploymentOf: map[string]string{}, has: map[membership]bool{}}

	for i, one := range subjects {
		// An object that a change removes has no name of its own, and is nowhere.
		if one.Kind == "" {
			continue
		}

		x.deploymentOf[one.Scope], x.has[membership{one.Place().Deployment(), one.Ref}] = one.Place().Deployment(), true

		for _, ref := range one.Names() {
			if ref.Kind == "ConfigMap" || ref.Kind == "Secret" {
				ref.Name = document.HashSuffix.ReplaceAllString(ref.Name, "")
			}

			x.byName[ref] = append(x.byName[ref], &subjects[i])
		}
	}

	return x
}

// of returns the holders of the names that a deployment lacks.
func (x holders) of(name string, own []checker.Subject, missing refSet) (all []holder) {
	seekers := map[checker.Ref][]checker.Ref{}

	for _, one := range own {
		for _, ref := range one.Seeks {
			if missing[ref] && x.byName[ref] != nil {
				seekers[ref] = append(seekers[ref], one.Ref)
			}
		}
	}

	for ref, seeking := range seekers {
		first, count := map[relation]*checker.Subject{}, map[relation]int{}

		for _, other := range x.byName[ref] {
			how := x.relate(name, seeking, other)
			if count[how]++; first[how] == nil || compareSubjects(other, first[how]) < 0 {
				first[how] = other
			}
		}

		for how, other := range first {
			all = append(all, holder{Subject: *other, sought: ref, relation: how, count: count[how]})
		}
	}

	return all
}

func (x holders) relate(name string, seekers []checker.Ref, other *checker.Subject) relation {
	theirs := other.Place().Deployment()

	switch {
	case name == "" || name == theirs:
		return unrelated
	case slices.ContainsFunc(other.LeftOutBy, func(scope string) bool { return x.deploymentOf[scope] == name }):
		return unlisted
	case theirs != "" && slices.ContainsFunc(seekers, func(seeker checker.Ref) bool { return x.has[membership{theirs, seeker}] }):
		return sibling
	default:
		return unrelated
	}
}
