// Package sandbox runs a job in a child process of this program, under limits
// on time and memory. A running Go template cannot be cancelled, but a process can.
package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"
)

// jobVariable tells a child which job it is to run.
const jobVariable = "FLEETVET_SANDBOX_JOB"

// exitStopped is the exit code of a child that gives its reason on standard error.
const exitStopped = 70

// Job is work whose input and output cross the process boundary as JSON.
type Job[In, Out any] struct {
	Name string
	Work func(In, *Watch) Out
	// TimeFactor, if set, is how many times the user's limit the job may take.
	TimeFactor int
}

type request[In any] struct {
	Limit time.Duration
	Input In
}

// Terms are what a run allows each of its children.
type Terms struct {
	// Limit is the processor time for each lap of the Watch.
	Limit time.Duration
	// Abort, if set, is told of an ErrMachine, which must end the run and never pass for a fault of the input.
	Abort func(error)
}

func (t Terms) report(err error) error {
	if t.Abort != nil && errors.Is(err, ErrMachine) {
		t.Abort(err)
	}

	return err
}

// Run does the job in a new child.
func (j Job[In, Out]) Run(ctx context.Context, input In, terms Terms) (Out, error) {
	var output Out

	worker, err := startChild(j.Name)
	if err == nil {
		err = worker.ask(ctx, request[In]{Limit: terms.Limit, Input: input}, &output)
	}

	if err == nil {
		worker.end()
	}

	return output, terms.report(err)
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
		output := j.Work(asked.Input, watch)

		close(watch.ended)

		if err := answers.Encode(output); err != nil {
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
