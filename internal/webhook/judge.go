package webhook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/engine"
	"github.com/fleetvet/fleetvet/internal/manifest"
	"github.com/fleetvet/fleetvet/internal/policy"
	"github.com/fleetvet/fleetvet/internal/terms"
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
			verdict, err := compiled.Check(ctx, asWritten(doc))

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

// asWritten hides the resourceVersion of the Agones kinds whose spec only people
// write. The rules go easy on a stored object, but an update is not stored yet.
func asWritten(doc *manifest.Document) *manifest.Document {
	kind := groupKind(doc.String("apiVersion"), doc.String("kind"))
	if doc.String("metadata", "resourceVersion") == "" || kind == gameServer || !strings.HasSuffix(kind.Group, agonesGroup) {
		return doc
	}

	object, _ := doc.Value.(ast.Object)
	metadata := terms.Object(ast.NewTerm(object), "metadata")

	object = object.Diff(ast.NewObject(ast.InternedItem("metadata", "")))
	object.Insert(ast.InternedTerm("metadata"), ast.NewTerm(metadata.Diff(ast.NewObject(ast.InternedItem("resourceVersion", "")))))

	written := *doc
	written.Value = object

	return &written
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
			if doc.Role == manifest.RoleUnreadable {
				return nil, errors.New("the object cannot be read")
			}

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
func (j judge) hear(ctx context.Context, result *verdict, strictest config.Action, running *sync.WaitGroup) {
	s := result.subject

	findings, err := j.evaluate(ctx, s.object, running)
	if err != nil {
		denies := strictest == config.Deny && !j.failedBefore(ctx, s, running)
		result.failures = append(result.failures, failure{judge: j.name, cause: err, denies: denies})

		return
	}

	slices.SortFunc(findings, func(a, b engine.Finding) int {
		return cmp.Or(slices.CompareFunc(a.Path, b.Path, ast.TermValueCompare), engine.Compare(a, b))
	})

	var faults []fault

	for _, finding := range findings {
		if action := s.action(j.constraints(finding)); action != "" {
			faults = append(faults, fault{Finding: finding, action: action})
		}
	}

	if len(faults) > 0 && s.previous() != nil {
		before, err := j.evaluate(ctx, s.previous(), running)
		if err != nil {
			// No fault can then be shown to be old, and the user should know why.
			result.failures = append(result.failures, failure{judge: j.name + " on the old object", cause: err})
		}

		markInherited(faults, s.object, before, s.previous())
	}

	result.faults = append(result.faults, faults...)
}

// failedBefore reports whether the judge fails on the old object too. Denying would then trap it.
func (j judge) failedBefore(ctx context.Context, s *subject, running *sync.WaitGroup) bool {
	if s.previous() == nil {
		return false
	}

	_, err := j.evaluate(ctx, s.previous(), running)

	return err != nil && ctx.Err() == nil
}

// evaluate returns when the context ends, even from inside a builtin that cannot be interrupted.
func (j judge) evaluate(ctx context.Context, doc *manifest.Document, running *sync.WaitGroup) ([]engine.Finding, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}

	var (
		findings []engine.Finding
		done     = make(chan error, 1)
	)

	running.Go(func() {
		var err error

		// A crash or a dropped connection would admit the object under failurePolicy Ignore.
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("panic: %v", cause)
			}

			done <- err
		}()

		findings, err = j.check(ctx, doc)
	})

	select {
	case err := <-done:
		if err != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}

		return findings, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
