// Package load compiles the checkers of a run: the built-in rules, and the user's policies of either kind.
package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/conftest"
	"github.com/fleetvet/fleetvet/internal/checker/gatekeeper"
	"github.com/fleetvet/fleetvet/internal/checker/rules"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/document"
)

// Policies returns a checker for each kind of policy at the user's paths.
// It fails if the configuration names a rule that is neither built in nor theirs.
func Policies(ctx context.Context, options checker.PolicyOptions) ([]checker.Checker, error) {
	policies, err := compilePolicies(ctx, options)
	if err != nil || options.Config == nil {
		return policies, err
	}

	known := OwnRules(policies)
	if rego := Rego(policies); rego != nil {
		known = append(known, rego.Unselected()...)
	}

	return policies, options.Config.CheckIDs(known)
}

func compilePolicies(ctx context.Context, options checker.PolicyOptions) ([]checker.Checker, error) {
	resources, hasRego, err := findPolicies(options.Policies)
	if err != nil {
		return nil, err
	}

	var checkers []checker.Checker

	constraints, err := gatekeeper.Load(resources, options)
	if err != nil {
		return nil, err
	}

	if constraints != nil {
		checkers = append(checkers, constraints)
	}

	if !hasRego {
		if len(resources) > 0 && !slices.ContainsFunc(resources, gatekeeper.IsConstraint) {
			return nil, errors.New("the policies have no Constraint, and a ConstraintTemplate checks nothing without one")
		}

		return checkers, nil
	}

	switch policies, err := conftest.Load(ctx, options); {
	case errors.Is(err, conftest.ErrNoRule) && constraints != nil && len(options.Namespaces) == 0:
		// The sources and unit tests of templates often lie beside them.
		options.Notef("only the Constraints are run: %v", err)
	case err != nil:
		return nil, err
	case policies != nil:
		checkers = slices.Insert(checkers, 0, checker.Checker(policies))
	}

	return checkers, nil
}

// findPolicies returns Gatekeeper's resources at the paths, and whether there is Rego too.
// Each path must hold some policy, so that an empty one cannot hide behind the others.
func findPolicies(paths []string) (resources []document.Document, hasRego bool, err error) {
	for _, path := range paths {
		found, err := gatekeeper.Find(path)
		if err != nil {
			return nil, false, err
		}

		if conftest.HasRego(path) {
			hasRego = true
		} else if len(found) == 0 {
			return nil, false, fmt.Errorf("found no .rego file in %s, and no ConstraintTemplate or Constraint", path)
		}

		resources = append(resources, found...)
	}

	return resources, hasRego, nil
}

// Rego returns the checker for the user's Rego, or nil.
func Rego(policies []checker.Checker) *conftest.Checker {
	for _, one := range policies {
		if found, is := one.(*conftest.Checker); is {
			return found
		}
	}

	return nil
}

// OwnRules describes the rules that the policies have, on or off, each with its default severity.
func OwnRules(policies []checker.Checker) []catalog.Rule {
	var rules []catalog.Rule
	for _, one := range policies {
		rules = append(rules, one.Rules()...)
	}

	slices.SortStableFunc(rules, func(a, b catalog.Rule) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Severity, b.Severity))
	})
	rules = slices.CompactFunc(rules, func(a, b catalog.Rule) bool { return a.ID == b.ID })

	return slices.DeleteFunc(rules, func(rule catalog.Rule) bool { return rule.ID == "" })
}

// Checkers returns the built-in rules, and then the user's policies.
func Checkers(ctx context.Context, cfg *config.Config, options checker.PolicyOptions) ([]checker.Checker, error) {
	builtIn, err := rules.New(cfg)
	if err != nil {
		return nil, err
	}

	policies, err := Policies(ctx, options.Under(cfg))

	return append([]checker.Checker{builtIn}, policies...), err
}
