package conftest

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// idForm is that of custom.id. Other tools use the key too, with values such as KSV001, which are left to them.
var idForm = regexp.MustCompile(`^[\w-]+/[\w-]+$`)

// annotationsOf returns nil if the METADATA blocks conflict, which the compiler reports.
func annotationsOf(modules map[string]*ast.Module) *ast.AnnotationSet {
	set, _ := ast.BuildAnnotationSet(slices.Collect(maps.Values(modules)))

	return set
}

// describe applies the nearest METADATA that declares an id, or else the nearest of all.
func describe(about catalog.Rule, body *ast.Rule, annotations *ast.AnnotationSet) (described catalog.Rule, isDeclared bool) {
	if annotations == nil {
		return about, false
	}

	var nearest *ast.Annotations

	for _, link := range annotations.Chain(body) {
		if link.Annotations == nil {
			continue
		}

		if id, _ := link.Annotations.Custom["id"].(string); idForm.MatchString(id) {
			about.ID, nearest, isDeclared = id, link.Annotations, true

			break
		}

		nearest = cmp.Or(nearest, link.Annotations)
	}

	if nearest == nil {
		return about, false
	}

	fix, _ := nearest.Custom["fix"].(string)
	about.Title, about.Description, about.Fix = nearest.Title, strings.TrimSpace(nearest.Description), strings.TrimSpace(fix)

	for _, resource := range nearest.RelatedResources {
		about.Links = append(about.Links, resource.Ref.String())
	}

	return about, isDeclared
}

// resultIDs returns the ids that a body spells out under the key "rule", and whether it computes any.
func resultIDs(body *ast.Rule) (ids []string, computes bool) {
	ast.WalkTerms(body, func(term *ast.Term) bool {
		if id := terms.At(term, "rule"); id != nil && terms.At(term, "msg") != nil {
			if text := terms.Text(id); text != "" {
				ids = append(ids, text)
			} else {
				computes = true
			}
		}

		return false
	})

	return ids, computes
}

// separate renames the bodies of a set that have different ids, so that each id can be queried alone.
// The old name becomes the union of the new ones, so tests and other rules see no change.
func (n *namespace) separate() error {
	for i := range n.rules {
		one := &n.rules[i]
		if !slices.ContainsFunc(n.rules, func(other Rule) bool { return other.query == one.query && other.ID != one.ID }) {
			continue
		}

		name := fmt.Sprintf("fleetvet_%d_%s", i, one.Name)

		union, err := ast.ParseRule(fmt.Sprintf("%s contains result if { %s[result] }", one.Name, name))
		if err != nil {
			return err
		}

		for _, body := range one.bodies {
			if body.Head.RuleKind() != ast.MultiValue {
				return fmt.Errorf("%s: to have an id of its own, write this as \"%s contains msg if ...\"", body.Location, one.Name)
			}

			body.Head.Name, body.Head.Reference = ast.Var(name), ast.Ref{ast.VarTerm(name).SetLocation(body.Location)}
		}

		union.Module, union.Location = one.bodies[0].Module, one.location
		union.Module.Rules = append(union.Module.Rules, union)
		one.Name = name
	}

	return nil
}
