// Package sandbox runs a job in a child process of this program, under limits
// on time and memory. A running Go template cannot be cancelled, but a process can.
package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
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
}

type request[In any] struct {
	Limit time.Duration
	Input In
}

// Run does the job in a child, which may use limit of processor time for each lap of its Watch.
func (j Job[In, Out]) Run(ctx context.Context, input In, limit time.Duration) (Out, error) {
	var output Out

	self, err := os.Executable()
	if err != nil {
		return output, err
	}

	encoded, err := json.Marshal(request[In]{Limit: limit, Input: input})
	if err != nil {
		return output, err
	}

	var stdout, stderr bytes.Buffer

	child := exec.CommandContext(ctx, self)
	child.Env = append(os.Environ(), jobVariable+"="+j.Name)
	child.Stdout, child.Stderr = &stdout, &stderr

	// The pipe stays open until Wait returns, or this process dies: see endWithParent.
	stdin, err := child.StdinPipe()
	if err != nil {
		return output, err
	}

	if err := child.Start(); err != nil {
		return output, whyEnded(err, "")
	}

	// The write fails only if the child has ended, and Wait tells why.
	_, _ = stdin.Write(encoded)

	if err := child.Wait(); err != nil {
		return output, whyEnded(err, stderr.String())
	}

	return output, json.Unmarshal(stdout.Bytes(), &output)
}

// whyEnded also words the deaths that come faster than the watch can see.
func whyEnded(err error, stderr string) error {
	firstLine, _, _ := strings.Cut(stderr, "\n")

	switch exit, _ := errors.AsType[*exec.ExitError](err); {
	case exit != nil && exit.ExitCode() == exitStopped:
		return errors.New(firstLine)
	case strings.Contains(stderr, "stack overflow"):
		return errors.New("it was stopped in a recursion without end")
	case strings.Contains(stderr, "out of memory"), strings.Contains(stderr, "cannot allocate memory"):
		return errMemory
	default:
		return fmt.Errorf("its process failed: %w %s", err, firstLine)
	}
}

// Serve does the job and exits, if this process is a child started for it.
// Call it from an init function, so that test binaries serve too.
func (j Job[In, Out]) Serve() {
	if os.Getenv(jobVariable) != j.Name {
		return
	}

	var asked request[In]
	if err := json.NewDecoder(os.Stdin).Decode(&asked); err != nil {
		stop(err)
	}

	go endWithParent()

	if err := json.NewEncoder(os.Stdout).Encode(j.Work(asked.Input, startWatch(asked.Limit))); err != nil {
		stop(err)
	}

	os.Exit(0)
}

// endWithParent waits for the end of standard input, which every system gives however the parent dies.
func endWithParent() {
	_, _ = io.Copy(io.Discard, os.Stdin)

	os.Exit(exitStopped)
}

func stop(reason error) {
	fmt.Fprintln(os.Stderr, reason)
	os.Exit(exitStopped)
}
