package load

import (
	"context"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/checker"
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
