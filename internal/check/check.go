// Package check is the main job: it spreads the input over workers, then
// evaluates the rules across objects.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/engine"
	"github.com/fleetvet/fleetvet/internal/input"
	"github.com/fleetvet/fleetvet/internal/manifest"
	"github.com/fleetvet/fleetvet/internal/policy"
	"github.com/fleetvet/fleetvet/internal/render"
)

// Options say what to check, and how.
type Options struct {
	Paths  []string
	Config *config.Config
	Input  input.Options
	// Policies, if set, are the user's own. They see every document.
	Policies *policy.Set
	// Combine gives the policies all the documents at once.
	Combine bool
	// PoliciesOnly switches the built-in rules off. What cannot be read is still reported.
	PoliciesOnly bool
	// Workers defaults to the number of processors.
	Workers int
	// Progress, if set, is told the counts so far after each unit, by one worker at a time.
	Progress func(files, objects int)
}

// ErrNothingToCheck keeps a wrong path or an empty pipe from passing as a clean run.
var ErrNothingToCheck = errors.New("nothing to check: found no Kubernetes object, chart or KUDO package")

// Run checks everything under the paths. Its result does not depend on the number of workers.
func Run(ctx context.Context, options Options) (*Result, error) {
	options.Input.Ignores = options.Config.Ignores
	options.Input.MaxDocumentSize = cmp.Or(options.Input.MaxDocumentSize, manifest.MaxDocumentSize)
	options.Workers = cmp.Or(options.Workers, runtime.GOMAXPROCS(0))

	rules := sync.OnceValues(func() (*engine.Engine, error) { return engine.New(options.Config) })
	if !options.PoliciesOnly {
		// They compile while the folders are walked.
		go rules() //nolint:errcheck // the first document gets the error
	}

	found, err := input.Find(ctx, options.Paths, options.Input)
	if err != nil {
		return nil, err
	}

	run := &run{
		Options: options,
		engine:  rules,
		isNamed: input.Named(options.Paths),
		result:  Result{Skipped: maps.Clone(found.Skipped), PoliciesOnly: options.PoliciesOnly},
	}
	spread(ctx, options.Workers, found.Units, run.unit)

	if err := cmp.Or(ctx.Err(), run.err); err != nil {
		return nil, err
	}

	if run.checked == 0 && run.result.Skipped[input.SkippedIgnored] == 0 {
		return nil, ErrNothingToCheck
	}

	if err := cmp.Or(run.across(ctx), run.combined(ctx)); err != nil {
		return nil, err
	}

	// A copy, so that the result does not keep the run's documents alive.
	result := run.result
	result.sort()

	return &result, nil
}

// run gathers what the workers find.
type run struct {
	Options

	// engine waits for the compiled rules. With PoliciesOnly they are compiled only if a file cannot be read.
	engine func() (*engine.Engine, error)
	// isNamed tells the files that the user asked for from the rest of their chart or package.
	isNamed func(file string) bool

	mutex   sync.Mutex
	result  Result
	checked int
	groups  []group
	// inputs are the documents kept for Combine.
	inputs []*manifest.Document
	// err comes from failed, the first document in the input whose evaluation failed.
	err    error
	failed *manifest.Document
}

// unit checks one unit's documents, and returns the units that it split into.
func (r *run) unit(ctx context.Context, load input.Unit) []input.Unit {
	batch, kept := load(), group{load: load}

	for i, doc := range batch.Documents {
		// Under conftest, a policy for values.yaml meets nothing else of the chart.
		forPolicies := r.Policies != nil && doc.Role != render.RoleFailure && r.isNamed(doc.File)

		switch {
		case !r.PoliciesOnly && doc.Role != manifest.RoleOther, doc.Role == render.RoleFailure:
			kept.add(doc, i, r.applyRules(ctx, doc))
		case forPolicies:
			r.reportFaults(ctx, doc)
		case r.Policies == nil:
			r.record(func() { r.count(doc, false) })
		}

		if forPolicies {
			r.applyPolicies(ctx, doc)
		}
	}

	r.record(func() {
		r.result.Files = append(r.result.Files, batch.Files...)

		if len(kept.members) > 0 {
			r.groups = append(r.groups, kept)
		}

		for what, count := range batch.Skipped {
			r.result.Skipped[what] += count
		}

		if r.Progress != nil {
			r.Progress(len(r.result.Files), r.result.Objects)
		}
	})

	return batch.More
}

// applyRules evaluates the built-in rules.
func (r *run) applyRules(ctx context.Context, doc *manifest.Document) engine.Trace {
	verdict := r.evaluate(ctx, doc)

	r.record(func() {
		// Half a type that no rule objects to belongs to some other tool.
		r.count(doc, doc.Role != manifest.RoleUntyped || len(verdict.Findings) > 0)
		r.result.add(verdict.Findings)

		if doc.Role == render.RoleFailure && slices.ContainsFunc(verdict.Findings, isError) {
			r.result.unrendered = true
		}
	})

	return verdict.Trace
}

// count enters a document in the summary. Unless the rules judged it, only policies can have.
func (r *run) count(doc *manifest.Document, judged bool) {
	switch {
	case !judged && r.Policies == nil:
		r.result.Skipped["non-Kubernetes document"]++

		return
	case doc.Role == manifest.RoleObject:
		r.result.Objects++
	case !judged && doc.Role != manifest.RoleUnreadable:
		r.result.Others++
	}

	r.checked++
}

func (r *run) evaluate(ctx context.Context, doc *manifest.Document) (verdict engine.Verdict) {
	rules, err := r.engine()
	if err == nil {
		verdict, err = rules.Check(ctx, doc)
	}

	if err != nil {
		r.fail(doc, err)
	}

	return verdict
}

func (r *run) fail(doc *manifest.Document, err error) {
	r.record(func() {
		if r.failed == nil || manifest.Compare(doc, r.failed) < 0 {
			r.failed, r.err = doc, fmt.Errorf("%s:%d: %w", doc.File, doc.Line(), err)
		}
	})
}

func (r *run) record(change func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()

	change()
}
