// Package sandbox runs a job in a child process of this program, under limits
// on time and memory. A running Go template cannot be cancelled, but a process can.
package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/fleetvet/fleetvet/internal/files"
)

// jobVariable tells a child which job it is to run.
const jobVariable = "FLEETVET_SANDBOX_JOB"

// exitStopped is the exit code of a child that gives its reason on standard error.
const exitStopped = 70

// Job is work whose input and output cross the process boundary as JSON.
// For the Memo's sake, it must look up each file that its output depends on through a files.Tree, on every run.
type Job[In, Out any] struct {
	Name string
	Work func(In, *Watch) Out
	// TimeFactor, if set, is how many times the user's limit the job may take.
	TimeFactor int
}

type request[In any] struct {
	Limit time.Duration
	Seed  string
	Input In
}

// answer is a job's output, with the names of the files that it has looked up.
type answer[Out any] struct {
	Output Out
	Files  []string
}

// Terms are what a run allows each of its children.
type Terms struct {
	// Limit is the processor time for each lap of the Watch.
	Limit time.Duration
	// Abort, if set, is told of an ErrMachine, which must end the run and never pass for a fault of the input.
	Abort func(error)
	Memo  *Memo
	// Seed, if set, makes the dates, random values and generated keys of templates the same in every job that gets it.
	Seed string
}

func (t Terms) report(err error) error {
	if t.Abort != nil && errors.Is(err, ErrMachine) {
		t.Abort(err)
	}

	return err
}

// Run does the job in a new child.
func (j Job[In, Out]) Run(ctx context.Context, input In, terms Terms) (Out, error) {
	return j.run(input, terms, func(request, answer any) error { return children().ask(ctx, j.Name, false, request, answer) })
}

// run asks a child, unless the memo has the answer.
func (j Job[In, Out]) run(input In, terms Terms, ask func(request, answer any) error) (output Out, err error) {
	if terms.Memo == nil {
		var got answer[Out]

		err = ask(request[In]{Limit: terms.Limit, Seed: terms.Seed, Input: input}, &got)

		return got.Output, terms.report(err)
	}

	encoded, err := json.Marshal(input)
	if err != nil {
		return output, err
	}

	got := answer[json.RawMessage]{Output: terms.Memo.recall(j.Name, encoded)}
	if got.Output == nil {
		if err := ask(request[json.RawMessage]{Limit: terms.Limit, Seed: terms.Seed, Input: encoded}, &got); err != nil {
			return output, terms.report(err)
		}

		terms.Memo.remember(j.Name, encoded, got)
	}

	err = json.Unmarshal(got.Output, &output)

	return output, err
}

// Serve answers requests until its parent is done, if this process is a child started for the job.
// Call it from an init function, so that test binaries serve too.
func (j Job[In, Out]) Serve() {
	if os.Getenv(jobVariable) != j.Name {
		return
	}

	requests := make(chan request[In])

	// Standard input ends however the parent dies, also in the middle of the work.
	go func() {
		for decoder := json.NewDecoder(os.Stdin); ; {
			var asked request[In]
			if err := decoder.Decode(&asked); err != nil {
				stop(err)
			}

			requests <- asked
		}
	}()

	answers := json.NewEncoder(os.Stdout)

	for asked := range requests {
		watch := startWatch(asked.Limit, max(j.TimeFactor, 1))
		watch.Seed, files.Touched = asked.Seed, watch.touch
		output := j.Work(asked.Input, watch)

		close(watch.ended)

		if err := answers.Encode(answer[Out]{Output: output, Files: slices.Collect(maps.Keys(watch.files))}); err != nil {
			stop(err)
		}
	}
}

// stderr is the real one, so that a job can silence a library by replacing os.Stderr.
var stderr = os.Stderr

func stop(reason error) {
	_, _ = fmt.Fprintln(stderr, reason)

	os.Exit(exitStopped)
}
