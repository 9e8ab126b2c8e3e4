package webhook

import (
	"context"
	"fmt"
	"slices"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/engine"
	"github.com/fleetvet/fleetvet/internal/manifest"
	"github.com/fleetvet/fleetvet/internal/policy"
)

// judge is a source of findings: the built-in rules, or the user's policies.
type judge struct {
	name        string
	check       func(context.Context, *manifest.Document) ([]engine.Finding, error)
	constraints func(engine.Finding) []config.Constraint
	// reach holds every constraint that one of its findings could come under.
	reach []config.Constraint
}

func rulesJudge(compiled *engine.Engine, cfg *config.Config) (judge, error) {
	known, err := catalog.Load()
	if err != nil {
		return judge{}, err
	}

	rules := judge{
		name: "rules",
		check: func(ctx context.Context, doc *manifest.Document) ([]engine.Finding, error) {
			verdict, err := compiled.Check(ctx, doc)

			return verdict.Findings, err
		},
		constraints: func(finding engine.Finding) []config.Constraint {
			return cfg.Admission().Constraints(finding.Rule, finding.Severity)
		},
	}

	for _, rule := range known.Rules {
		if severity, on := cfg.Severity(rule); on {
			rules.reach = append(rules.reach, cfg.Admission().Constraints(rule.ID, severity)...)
		}
	}

	return rules, nil
}

func policiesJudge(ctx context.Context, admission *config.Admission, options policy.Options) (judge, error) {
	options.Offline = true

	compiled, err := policy.Load(ctx, options)
	if err != nil {
		return judge{}, err
	}

	return judge{
		name: "policies",
		check: func(ctx context.Context, doc *manifest.Document) ([]engine.Finding, error) {
			verdict, err := compiled.Check(ctx, doc)

			findings := make([]engine.Finding, len(verdict.Findings))
			for i, finding := range verdict.Findings {
				findings[i] = finding.Finding
			}

			return findings, err
		},
		constraints: func(finding engine.Finding) []config.Constraint { return admission.PolicyConstraints(finding.Severity) },
		reach:       admission.PolicyConstraints(catalog.Error),
	}, nil
}

// hear adds a judge's faults to the verdict. If it fails, the request is
// treated as strictly as any of its findings could have been.
func (j judge) hear(ctx context.Context, result *verdict, strictest config.Action) {
	s := result.subject

	findings, err := j.evaluate(ctx, s.object)
	if err != nil {
		denies := strictest == config.Deny && !j.failedBefore(ctx, s)
		result.failures = append(result.failures, failure{judge: j.name, cause: err, denies: denies})

		return
	}

	slices.SortFunc(findings, engine.Compare)

	var faults []fault

	for _, finding := range findings {
		if action := s.action(j.constraints(finding)); action != "" {
			faults = append(faults, fault{Finding: finding, action: action})
		}
	}

	if len(faults) > 0 && s.previous() != nil {
		before, err := j.evaluate(ctx, s.previous())
		if err != nil {
			// No fault can then be shown to be old, and the user should know why.
			result.failures = append(result.failures, failure{judge: j.name + " on the old object", cause: err})
		}

		markInherited(faults, s.object, before, s.previous())
	}

	result.faults = append(result.faults, faults...)
}

// failedBefore reports whether the judge fails on the old object too. Denying would then trap it.
func (j judge) failedBefore(ctx context.Context, s *subject) bool {
	if s.previous() == nil {
		return false
	}

	_, err := j.evaluate(ctx, s.previous())

	return err != nil && ctx.Err() == nil
}

// evaluate turns a panic into an error: a dropped connection admits the object under failurePolicy Ignore.
func (j judge) evaluate(ctx context.Context, doc *manifest.Document) (findings []engine.Finding, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			findings, err = nil, fmt.Errorf("panic: %v", cause)
		}
	}()

	findings, err = j.check(ctx, doc)
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}

	return findings, err
}
