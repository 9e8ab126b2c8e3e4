// Package check is the driver: it loads the input on a pool of workers, learns the cluster,
// gives each document to the checkers, lets them compare objects, and counts.
package check

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/load"
	"github.com/fleetvet/fleetvet/internal/checker/rules"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/file"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/secret"
)

// Options say what to check, and how.
type Options struct {
	Input   deploy.Input
	Sources SourceOptions
	Config  *config.Config
	// Policies are the user's own checkers. They see every document at or below the input's paths.
	Policies []checker.Checker
	// PoliciesOnly switches the built-in rules off. What cannot be read is still reported.
	PoliciesOnly bool
	// Base, if set, is the earlier revision. Only new findings are then reported, and changes are checked as updates.
	Base *Base
	// Workers defaults to the number of processors.
	Workers int
	// Progress, if set, is told the counts so far after each unit, by one worker at a time.
	Progress func(files, objects int)
}

// ErrNothingToCheck keeps a wrong path or an empty pipe from passing as a clean run.
var ErrNothingToCheck = errors.New("nothing to check: found no Kubernetes object, chart or KUDO package")

// Run checks everything under the paths. Its result does not depend on the number of workers.
func Run(ctx context.Context, options Options) (*Result, error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)

	options.Sources.abort = abort

	result, err := newRun(options).check(ctx)

	return result, cmp.Or(context.Cause(ctx), err)
}

func (r *run) check(ctx context.Context) (*Result, error) {
	options := r.Options

	if !options.PoliciesOnly {
		// They compile while the directories are walked.
		go rules.New(options.Config) //nolint:errcheck // the first document gets the error
	}

	units, err := options.find(ctx)
	if err != nil {
		return nil, err
	}

	if r.target, err = options.configuredTarget(ctx); err != nil {
		return nil, err
	}

	configured := r.target

	if units = r.prepare(ctx, units); options.Base != nil {
		if err := r.loadBase(ctx, options, configured, units); err != nil {
			return nil, err
		}
	}

	deploy.Spread(ctx, r.workers(), units, r.unit)

	if err := cmp.Or(ctx.Err(), r.err); err != nil {
		return nil, errors.New(r.secrets.Output(err.Error()))
	}

	isIgnored := func(left finding.Unchecked) bool {
		return left.Reason == deploy.Ignored || file.IsOtherTools(left.Reason)
	}
	if r.checked == 0 && !slices.ContainsFunc(r.result.Unchecked, isIgnored) {
		return nil, ErrNothingToCheck
	}

	if err := r.finish(ctx); err != nil {
		return nil, errors.New(r.secrets.Output(err.Error()))
	}

	if r.base != nil {
		if err := r.suppressOld(ctx); err != nil {
			return nil, err
		}
	}

	// A copy, so that the result does not keep the run alive.
	result := r.result
	result.PoliciesOnly, result.OwnRules = options.PoliciesOnly, load.OwnRules(options.Policies)
	result.settle(options.Config.Waivers)

	for i, found := range result.Findings {
		result.Findings[i] = r.secrets.Finding(found)
	}

	for i, left := range result.Unchecked {
		result.Unchecked[i].Message = r.secrets.Text(left.At.File, left.Message)
	}

	return &result, nil
}

// run gathers what the workers find.
type run struct {
	Options
	target *cluster.Target
	// base is nil without Options.Base.
	base *comparison
	// builtIn waits for the compiled rules. With PoliciesOnly they are compiled only if a file cannot be read.
	builtIn func() (checker.Checker, error)
	// isCovered tells the files that the user asked for from the rest of their chart or package.
	isCovered func(file string) bool

	secrets secret.Set

	mutex    sync.Mutex
	result   Result
	checked  int
	subjects map[checker.Checker][]checker.Subject
	// placeholders indexes result.Unchecked, by the files that have some.
	placeholders map[string]int
	// err comes from failed, the first document in the input whose evaluation failed.
	err    error
	failed finding.Location
}

func newRun(options Options) *run {
	r := &run{
		Options: options, isCovered: options.Input.Covers(),
		subjects: map[checker.Checker][]checker.Subject{}, placeholders: map[string]int{},
	}

	r.builtIn = sync.OnceValues(func() (checker.Checker, error) { return rules.New(r.Config) })

	return r
}

func (r *run) workers() int { return cmp.Or(r.Workers, runtime.GOMAXPROCS(0)) }

// prepare completes the target from the input, and returns the units to check.
func (r *run) prepare(ctx context.Context, units []deploy.Unit) []deploy.Unit {
	r.target, units = learn(ctx, r.workers(), r.target, units)
	r.assume(ctx, r.workers(), units)

	return units
}

// unit checks one unit's documents, and returns the units that it split into.
func (r *run) unit(ctx context.Context, load deploy.Unit) []deploy.Unit {
	batch := load(ctx, r.target)

	for file, values := range batch.Secrets {
		r.secrets.Add(file, values...)
	}

	for i, doc := range batch.Documents {
		r.secrets.Learn(doc)
		err := r.document(ctx, doc, checker.Subject{File: doc.File, Line: doc.Start().Line, Scope: doc.Origin.Scope(), Cluster: doc.Cluster, Unit: &load, Index: i})
		if err != nil {
			r.fail(doc, err)
		}
	}

	r.record(func() {
		r.result.Files = append(r.result.Files, batch.Files...)
		r.result.Unchecked = append(r.result.Unchecked, batch.Unchecked...)
		r.result.Builds += batch.Builds

		if r.Progress != nil {
			r.Progress(len(r.result.Files), r.result.Objects)
		}
	})

	return batch.More
}

// finish lets each checker compare the documents of which it has kept facts.
func (r *run) finish(ctx context.Context) error {
	for _, one := range slices.SortedFunc(maps.Keys(r.subjects), func(a, b checker.Checker) int { return cmp.Compare(a.Name(), b.Name()) }) {
		verdict, err := one.Finish(ctx, r.target, r.subjects[one])
		if err != nil {
			return err
		}

		r.result.add(verdict)
	}

	return nil
}

func (r *run) fail(doc document.Document, err error) {
	r.record(func() {
		if r.err == nil || finding.CompareLocations(doc.Start(), r.failed) < 0 {
			r.failed, r.err = doc.Start(), doc.Wrap(err)
		}
	})
}

func (r *run) record(change func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()

	change()
}
