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
	"github.com/fleetvet/fleetvet/internal/checker/enforced"
	"github.com/fleetvet/fleetvet/internal/checker/rules"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/document"
)

// Set holds the user's own policies. The zero value has none.
type Set struct {
	// Checkers has one for each kind of policy.
	Checkers []checker.Checker
	// Rego is the one among them that runs conftest's policies, or nil.
	Rego *conftest.Checker
	// Enforced runs Constraints and admission policies. It is among them only if the user has named some, and may be nil.
	Enforced *enforced.Checker
}

// WithDeployed returns a set whose Enforced also runs the policies that the target holds. The paths are those of the input.
func (s Set) WithDeployed(cfg *config.Config, target *cluster.Target, paths []string) Set {
	if s.Enforced == nil {
		s.Enforced, _ = enforced.Load(nil, checker.PolicyOptions{Config: cfg}) // without a policy nothing can fail
	}

	named := slices.Index(s.Checkers, checker.Checker(s.Enforced))
	if s.Enforced, s.Checkers = s.Enforced.WithDeployed(target, paths), slices.Clone(s.Checkers); named >= 0 {
		s.Checkers[named] = s.Enforced
	}

	return s
}

// Policies compiles those at the user's paths.
// It fails if the configuration names a rule that is neither built in nor theirs.
func Policies(ctx context.Context, options checker.PolicyOptions) (Set, error) {
	set, err := compile(ctx, options)
	if err != nil || options.Config == nil {
		return set, err
	}

	return set, set.CheckIDs(options.Config, false)
}

// CheckIDs is config.Config.CheckIDs for the rules of the set.
func (s Set) CheckIDs(cfg *config.Config, isComplete bool) error {
	known := s.Rules()
	if s.Rego != nil {
		known = append(known, s.Rego.Unselected()...)
	}

	return cfg.CheckIDs(known, isComplete)
}

func compile(ctx context.Context, options checker.PolicyOptions) (set Set, _ error) {
	resources, hasRego, err := findPolicies(options.Policies)
	if err != nil {
		return Set{}, err
	}

	if set.Enforced, err = enforced.Load(resources, options); err != nil {
		return Set{}, err
	}

	if hasRego {
		set.Rego, err = conftest.Load(ctx, options)
	} else if len(resources) > 0 && !slices.ContainsFunc(resources, enforced.Enforces) {
		err = errors.New("the policies have no Constraint and no binding, and a ConstraintTemplate or an admission policy checks nothing without one")
	}

	switch {
	case errors.Is(err, conftest.ErrNoRule) && !set.Enforced.IsIdle() && len(options.Namespaces) == 0:
		// The sources and unit tests of templates often lie beside them.
		options.Notef("only the Constraints are run: %v", err)
	case err != nil:
		return Set{}, err
	case set.Rego != nil:
		set.Checkers = append(set.Checkers, set.Rego)
	}

	if !set.Enforced.IsIdle() {
		set.Checkers = append(set.Checkers, set.Enforced)
	}

	return set, nil
}

// findPolicies returns the Constraints, the admission policies and what goes with them at the paths, and whether there is Rego too.
// Each path must hold some policy, so that an empty one cannot hide behind the others.
func findPolicies(paths []string) (resources []document.Document, hasRego bool, err error) {
	found, err := enforced.Find(paths...)
	if err != nil {
		return nil, false, err
	}

	for i, path := range paths {
		if conftest.HasRego(path) {
			hasRego = true
		} else if len(found[i]) == 0 {
			return nil, false, fmt.Errorf("found no .rego file in %s, and no ConstraintTemplate, Constraint or admission policy", path)
		}
	}

	return slices.Concat(found...), hasRego, nil
}

// Rules describes the rules that the policies have, on or off, each with its default severity.
func (s Set) Rules() []catalog.Rule {
	var rules []catalog.Rule
	for _, one := range s.Checkers {
		rules = append(rules, one.Rules()...)
	}

	if s.Enforced != nil {
		rules = append(rules, s.Enforced.Rules()...)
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

	return append([]checker.Checker{builtIn}, policies.Checkers...), err
}
