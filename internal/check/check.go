// Package check is the driver: it finds what the input deploys, learns the cluster, gives each
// document to the checkers on a pool of workers, lets them compare objects, and hands the findings to triage.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/load"
	"github.com/fleetvet/fleetvet/internal/checker/rules"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/discover"
	"github.com/fleetvet/fleetvet/internal/deploy/sandbox"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/secret"
	"github.com/fleetvet/fleetvet/internal/triage"
)

// Options say what to check, and how.
type Options struct {
	Input   deploy.Input
	Sources SourceOptions
	Config  *config.Config
	// Policies are the user's own checkers. They see every document at or below the input's paths.
	Policies load.Set
	// PoliciesOnly switches the built-in rules off. What cannot be read is still reported.
	PoliciesOnly bool
	// Base, if set, is the earlier revision. Only new findings and gaps then count, and changes are checked as updates.
	Base *Base
	// Workers defaults to the number of processors.
	Workers int
	// Progress, if set, is told the counts so far after each node, by one worker at a time.
	Progress func(files, objects int)

	// abort ends the run, if the machine fails.
	abort context.CancelCauseFunc
	// memo and seed are for the sandbox's Terms.
	memo *sandbox.Memo
	seed string
}

// ErrNothingToCheck keeps a wrong path from passing as a clean run.
var ErrNothingToCheck = fmt.Errorf("%w: found no Kubernetes object, chart or KUDO package", deploy.ErrNothingToCheck)

// Run checks everything under the paths. Its result does not depend on the number of workers.
func Run(ctx context.Context, options Options) (*triage.Result, error) {
	ctx, options.abort = context.WithCancelCause(ctx)
	defer options.abort(nil)

	if !options.PoliciesOnly {
		// They compile while the directories are walked.
		go rules.New(options.Config) //nolint:errcheck // the first document gets the error
	}

	r := newRun(options)
	if err := r.check(ctx); ctx.Err() != nil || err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}

	// A copy, so that the result does not keep the run alive.
	result := r.result
	result.Files, result.Undownloaded = slices.DeleteFunc(result.Files, files.IsFetched), r.missed(false)
	result.PoliciesOnly, result.OwnRules = options.PoliciesOnly, r.Policies.Rules()
	triage.Policy{Config: options.Config, Now: time.Now()}.Settle(&result)
	r.secrets.Withhold(result.Findings, result.Unchecked)

	return &result, nil
}

// run gathers what the workers find.
type run struct {
	Options
	target *cluster.Target
	graph  *discover.Graph
	// nodes are those to check.
	nodes []*deploy.Node
	// base is nil without Options.Base.
	base *comparison
	// skips is set in the base's own run, for the documents whose findings are not needed.
	skips func(document.Document) bool
	// builtIn waits for the compiled rules. With PoliciesOnly they are compiled only if a file cannot be read.
	builtIn func() (*rules.Checker, error)
	// covers tells the files that the user asked for from the rest of their chart or build.
	covers, ignores func(file string) bool
	secrets         secret.Set

	mutex   sync.Mutex
	result  triage.Result
	checked int
	// hasCompared says that some finding comes from comparing documents.
	hasCompared bool
	subjects    map[checker.Checker][]checker.Subject
	// extents says how much of each scope the user has asked for.
	extents map[string]deploy.Extent
	// hasHoles holds the builds that were not seen whole. deploysOwnFiles says that Flux or Argo CD deploys some of the input.
	hasHoles        map[string]bool
	deploysOwnFiles bool
	// err comes from failed, the first document in the input whose evaluation failed.
	err    error
	failed finding.Location
}

func newRun(options Options) *run {
	r := &run{
		Options: options, covers: options.Input.Open(nil).Covers, ignores: options.Input.Ignores,
		subjects: map[checker.Checker][]checker.Subject{}, extents: map[string]deploy.Extent{}, hasHoles: map[string]bool{},
	}
	r.builtIn = sync.OnceValues(func() (*rules.Checker, error) { return rules.New(r.Config) })

	if r.ignores == nil {
		r.ignores = options.ignorer()
	}

	return r
}

func (r *run) workers() int { return cmp.Or(r.Workers, runtime.GOMAXPROCS(0)) }

// load finds the nodes of the input, and pairs their objects with those of the base.
func (r *run) load(ctx context.Context) error {
	if r.Base != nil {
		r.memo = sandbox.NewMemo(r.Base.Roots())
	}

	options := r.Options

	configured, err := options.configuredTarget(ctx)
	if err == nil {
		err = r.prepare(ctx, configured)
	}

	if err == nil && options.Base != nil {
		err = r.loadBase(ctx, options, configured)
	}

	return err
}

func (r *run) check(ctx context.Context) error {
	err := r.load(ctx)
	if err == nil && r.base != nil {
		err = r.checkChange(ctx)
	}

	if err != nil {
		return err
	}

	// A policy's error may quote its input.
	if err := r.checkNodes(ctx); err != nil {
		return errors.New(r.secrets.Output(err.Error()))
	}

	if r.checked == 0 && !slices.ContainsFunc(r.result.Unchecked, func(left finding.Unchecked) bool {
		return left.Reason != finding.NotKubernetes && left.Reason != finding.Encrypted && left.Reason != finding.NotEvaluated
	}) {
		return ErrNothingToCheck
	}

	if r.base != nil {
		r.markOld(ctx)
	}

	return r.checkIDs()
}

// checkIDs looks for the ids in the configuration that no policy has. Only a run that has seen all that is deployed can be sure of that.
func (r *run) checkIDs() error {
	err := r.Policies.CheckIDs(r.Config, true)
	if err != nil && (r.PoliciesOnly || !r.covers(filepath.Join(r.Config.Dir(), config.FileName)) || slices.ContainsFunc(r.result.Unchecked, func(left finding.Unchecked) bool {
		return left.Reason == finding.RemoteChart || left.Reason == finding.RemoteSource
	})) {
		r.result.Notes, err = append(r.result.Notes, strings.Split(err.Error(), "\n")...), nil
	}

	return err
}

// checkNodes checks each document, and then lets each checker compare those of which it has kept facts.
func (r *run) checkNodes(ctx context.Context) error {
	r.takeInventory(ctx)

	nodes := r.nodes
	r.nodes = nil

	if deploy.Spread(ctx, r.workers(), nodes, r.node); r.err != nil {
		return r.err
	}

	if r.Policies.Enforced != nil {
		r.add(checker.Verdict{Unchecked: r.Policies.Enforced.Unrun()}, "", deploy.Wholly)
	}

	for _, one := range slices.SortedFunc(maps.Keys(r.subjects), func(a, b checker.Checker) int { return cmp.Compare(a.Name(), b.Name()) }) {
		verdict, err := one.Finish(ctx, r.target, r.surround(r.subjects[one]))
		if err != nil {
			return err
		}

		r.relocate(verdict.Findings)

		for i, found := range verdict.Findings {
			r.hasCompared = true
			verdict.Findings[i].IsElsewhere = !r.concerns(r.extents[strings.Join(found.Scopes, "")], append(found.Via, found.At)...)
		}

		r.add(verdict, "", deploy.Wholly)
	}

	return nil
}

// node checks one node's documents, and returns its parts.
func (r *run) node(ctx context.Context, node *deploy.Node) []*deploy.Node {
	output := node.Render(ctx, r.target)

	for file, values := range output.Secrets {
		r.secrets.Add(file, values...)
	}

	for i, doc := range output.Documents {
		r.secrets.Learn(doc)

		subject := checker.Subject{
			File: doc.File, Order: node.Order, Line: doc.Start().Line, Scope: doc.Origin.Scope(), Cluster: doc.Cluster, Unit: &node.Render, Index: i,
		}
		if err := r.document(ctx, doc, subject, node.Asked); err != nil {
			r.fail(doc, err)
		}
	}

	r.add(checker.Verdict{Unchecked: output.Unchecked}, node.Scope, node.Asked)
	r.record(func() {
		r.result.Files = append(r.result.Files, output.Files...)
		r.noteHoles(node, output)

		switch node.Kind {
		case deploy.Build:
			r.result.Builds.Add(output.IsMade)
		case deploy.Release:
			r.result.Releases.Add(output.IsMade)
		case deploy.Part:
		}

		if r.Progress != nil {
			r.Progress(len(r.result.Files), r.result.Objects)
		}
	})

	return output.Nodes
}

// concerns reports whether something at these places is the user's to see, in a node of which they have asked for so much.
func (r *run) concerns(asked deploy.Extent, places ...finding.Location) bool {
	return slices.ContainsFunc(places, func(at finding.Location) bool {
		return (asked != deploy.Partly || r.covers(at.File)) && (at.File == "" || !r.ignores(at.File))
	})
}

// gapsWithin returns the gaps that are the user's to see.
func (r *run) gapsWithin(scope string, asked deploy.Extent, all []finding.Unchecked) (seen []finding.Unchecked) {
	for _, left := range all {
		if left = r.relocated(scope, left); left.Reason == finding.Ignored || r.concerns(asked, left.At) {
			seen = append(seen, left)
		}
	}

	return seen
}

// add enters a verdict, with the gap behind each of its uncertain findings.
func (r *run) add(verdict checker.Verdict, scope string, asked deploy.Extent) {
	left := r.gapsWithin(scope, asked, verdict.Unchecked)

	for i, found := range verdict.Findings {
		if found.Gap != nil && !found.IsElsewhere {
			left = append(left, r.relocated(scope, *found.Gap))
		}

		verdict.Findings[i].Quotable = found.Quotable && !r.graph.IsShared(found.At.File)
	}

	r.record(func() {
		r.result.Findings, r.result.Tallies = append(r.result.Findings, verdict.Findings...), append(r.result.Tallies, verdict.Tallies...)
		r.result.Unchecked = append(r.result.Unchecked, left...)
	})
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
