package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/conftest"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// configured gives the findings of a user's policies the severities of the configuration, and drops those of rules that are off.
type configured struct {
	checker.Checker
	config *config.Config
}

// Rules implements checker.Checker.
func (c configured) Rules() []catalog.Rule {
	var rules []catalog.Rule

	for _, rule := range c.Checker.Rules() {
		var on bool
		if rule.Severity, on = c.config.Severity(rule); on {
			rules = append(rules, rule)
		}
	}

	return rules
}

// Check implements checker.Checker.
func (c configured) Check(ctx context.Context, request checker.Request) (checker.Verdict, error) {
	verdict, err := c.Checker.Check(ctx, request)

	return c.revise(verdict), err
}

// Finish implements checker.Checker.
func (c configured) Finish(ctx context.Context, target *cluster.Target, subjects []checker.Subject) (checker.Verdict, error) {
	verdict, err := c.Checker.Finish(ctx, target, subjects)

	return c.revise(verdict), err
}

func (c configured) revise(verdict checker.Verdict) checker.Verdict {
	var kept []finding.Finding

	for _, found := range verdict.Findings {
		var on bool
		if found.Severity, on = c.config.Severity(catalog.Rule{ID: found.Rule, Severity: found.Severity, Own: true}); on {
			kept = append(kept, found)
		}
	}

	verdict.Findings = kept

	return verdict
}

func unwrapped(one checker.Checker) checker.Checker {
	if wrapper, is := one.(configured); is {
		return wrapper.Checker
	}

	return one
}

// Rego returns the checker for the user's Rego, or nil.
func Rego(policies []checker.Checker) *conftest.Checker {
	for _, one := range policies {
		if found, is := unwrapped(one).(*conftest.Checker); is {
			return found
		}
	}

	return nil
}

// OwnRules describes the rules that the policies have, on or off, each with its default severity.
func OwnRules(policies []checker.Checker) []catalog.Rule {
	var rules []catalog.Rule
	for _, one := range policies {
		rules = append(rules, unwrapped(one).Rules()...)
	}

	slices.SortStableFunc(rules, func(a, b catalog.Rule) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Severity, b.Severity))
	})
	rules = slices.CompactFunc(rules, func(a, b catalog.Rule) bool { return a.ID == b.ID })

	return slices.DeleteFunc(rules, func(rule catalog.Rule) bool { return rule.ID == "" })
}

// LoadPolicies returns a checker for each kind of policy at the user's paths.
// It fails if the configuration names a rule that is neither built in nor theirs.
func LoadPolicies(ctx context.Context, options checker.PolicyOptions) ([]checker.Checker, error) {
	policies, err := loadPolicies(ctx, options)
	if err != nil || options.Config == nil {
		return policies, err
	}

	known := OwnRules(policies)
	if rego := Rego(policies); rego != nil {
		known = append(known, rego.Unselected()...)
	}

	for i, one := range policies {
		policies[i] = configured{Checker: one, config: options.Config}
	}

	return policies, options.Config.CheckIDs(known)
}
