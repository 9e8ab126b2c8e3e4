package check

import (
	"cmp"
	"context"
	"crypto/rand"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/rules"
	"github.com/fleetvet/fleetvet/internal/diff"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Diff says what the change since the options' Base does to each deployment.
func Diff(ctx context.Context, options Options) (_ *diff.Report, err error) {
	ctx, options.abort = context.WithCancelCause(ctx)
	defer func() { err = cmp.Or(context.Cause(ctx), err); options.abort(nil) }()

	options.seed = rand.Text()
	r := newRun(options)

	if err := r.load(ctx); err != nil {
		return nil, err
	}

	// Against a base that was not loaded, everything would seem added.
	if err := cmp.Or(r.base.err, r.missed(false)); err != nil {
		return nil, err
	}

	builtIn, err := r.builtIn()
	if err != nil {
		return nil, err
	}

	remarked, err := r.checkRemarks(ctx, builtIn)
	if err != nil {
		return nil, err
	}

	report, err := r.base.Report(ctx, func(change *diff.Change) (effects []diff.Effect, err error) {
		findings := remarked[change]
		if change.New != nil && r.base.old[change.New.Key] != nil {
			findings, effects, err = r.effectsOf(ctx, builtIn, *change.New.Doc)
		}

		for _, found := range findings {
			effects = append(effects, diff.Effect{Message: r.secrets.Finding(found).Message, Rule: found.Rule, Severity: found.Severity})
		}

		return effects, err
	})
	if err == nil && len(r.base.Then.Filled)+len(r.base.Now.Filled)+len(report.Unbuilt) == 0 {
		return nil, ErrNothingToCheck
	}

	return report, err
}

// effectsOf returns the findings that an object has only as an update, and what else follows from that update.
func (r *run) effectsOf(ctx context.Context, builtIn *rules.Checker, doc document.Document) (findings []finding.Finding, effects []diff.Effect, err error) {
	updated, err := r.evaluate(ctx, builtIn, doc)
	if err != nil {
		return nil, nil, doc.Wrap(err)
	}

	created, err := builtIn.Check(ctx, checker.Request{Document: doc, Target: r.target})
	if err != nil {
		return nil, nil, doc.Wrap(err)
	}

	for i, same := range finding.Pair(finding.Keys(updated.Findings), finding.Keys(created.Findings)) {
		if same < 0 && updated.Findings[i].Gap == nil {
			findings = append(findings, updated.Findings[i])
		}
	}

	messages, err := builtIn.Effects(ctx, doc, r.base.old[diff.KeyOf(doc)])
	for _, message := range messages {
		effects = append(effects, diff.Effect{Message: message})
	}

	return findings, effects, doc.Wrap(err)
}
