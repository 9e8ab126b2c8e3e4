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
)

// Options say what to check, and how.
type Options struct {
	Paths  []string
	Config *config.Config
	Input  input.Options
	// Progress, if set, is told the counts so far after each unit, by one worker at a time.
	Progress func(files, objects int)
}

// ErrNothingToCheck keeps a wrong path or an empty pipe from passing as a clean run.
var ErrNothingToCheck = errors.New("nothing to check: found no Kubernetes object, chart or KUDO package")

// Run checks everything under the paths. Its result does not depend on the number of workers.
func Run(ctx context.Context, options Options) (*Result, error) {
	options.Input.Ignores = options.Config.Ignores
	options.Input.MaxDocumentSize = cmp.Or(options.Input.MaxDocumentSize, input.DefaultMaxDocumentSize)

	found, err := input.Find(ctx, options.Paths, options.Input)
	if err != nil {
		return nil, err
	}

	rules, err := engine.New(ctx, options.Config)
	if err != nil {
		return nil, err
	}

	run := &run{engine: rules, progress: options.Progress, result: Result{Skipped: maps.Clone(found.Skipped)}}
	spread(ctx, runtime.GOMAXPROCS(0), found.Units, run.unit)

	if err := cmp.Or(ctx.Err(), run.err); err != nil {
		return nil, err
	}

	if run.checked == 0 && len(found.Skipped) == 0 {
		return nil, ErrNothingToCheck
	}

	if err := run.across(ctx); err != nil {
		return nil, err
	}

	run.result.sort()

	return &run.result, nil
}

// run gathers what the workers find.
type run struct {
	engine   *engine.Engine
	progress func(files, objects int)

	mutex    sync.Mutex
	result   Result
	checked  int
	subjects []subject
	err      error
}

// subject is a document kept for the rules across objects, with its place in the input.
type subject struct {
	engine.Subject

	line int
}

// unit checks one unit's documents, and returns the units that it split into.
func (r *run) unit(ctx context.Context, load input.Unit) []input.Unit {
	batch := load()

	for i, doc := range batch.Documents {
		if doc.Role == manifest.RoleOther {
			r.record(func() { r.result.Skipped["non-Kubernetes document"]++ })

			continue
		}

		verdict, err := r.engine.Check(ctx, doc)

		r.record(func() {
			if err != nil {
				r.err = cmp.Or(r.err, fmt.Errorf("%s:%d: %w", doc.File, doc.Line(), err))
			}

			r.checked++
			r.result.add(verdict.Findings)

			if doc.Role == manifest.RoleObject {
				r.result.Objects++
			}

			if verdict.Facts != nil {
				kept := engine.Subject{File: doc.File, Facts: verdict.Facts, Reload: reloader(load, i, doc.File)}
				r.subjects = append(r.subjects, subject{Subject: kept, line: doc.Line()})
			}
		})
	}

	r.record(func() {
		r.result.Files = append(r.result.Files, batch.Files...)
		if r.progress != nil {
			r.progress(len(r.result.Files), r.result.Objects)
		}
	})

	return batch.More
}

func (r *run) record(change func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()

	change()
}

func reloader(load input.Unit, index int, file string) func() *manifest.Document {
	return func() *manifest.Document {
		if docs := load().Documents; index < len(docs) {
			return docs[index]
		}

		return manifest.Unreadable(file, 0, "the file changed while it was checked")
	}
}

func (r *run) across(ctx context.Context) error {
	if len(r.subjects) < 2 {
		return nil
	}

	slices.SortFunc(r.subjects, func(a, b subject) int {
		if order := cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.line, b.line)); order != 0 {
			return order
		}

		return a.Facts.Value.Compare(b.Facts.Value)
	})

	subjects := make([]engine.Subject, len(r.subjects))
	for i, kept := range r.subjects {
		subjects[i] = kept.Subject
	}

	findings, err := r.engine.CheckAcross(ctx, subjects)
	r.result.add(findings)

	return err
}
