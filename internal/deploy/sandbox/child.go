package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
)

// ErrMachine marks a child that could not start, or that something else killed. It says nothing of the job's input.
var ErrMachine = errors.New("a child process failed")

// child is a running process that serves one job, one request at a time.
type child struct {
	process  *exec.Cmd
	requests io.Writer
	answers  *json.Decoder
	stderr   bytes.Buffer
}

func startChild(job string) (_ *child, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%w to start: %w", ErrMachine, err)
		}
	}()

	self, err := os.Executable()
	if err != nil {
		return nil, err
	}

	c := &child{process: exec.Command(self)} //nolint:noctx // it may outlive a request, and ask kills it
	// A job uses one processor, and its watch and its garbage collector a second. Each further one would only cost memory.
	c.process.Env, c.process.Stderr = append(os.Environ(), jobVariable+"="+job, "GOMAXPROCS=2"), &c.stderr

	// The pipe stays open until Wait returns, or this process dies.
	if c.requests, err = c.process.StdinPipe(); err != nil {
		return nil, err
	}

	stdout, err := c.process.StdoutPipe()
	if err != nil {
		return nil, err
	}

	if err := c.process.Start(); err != nil {
		return nil, err
	}

	c.answers = json.NewDecoder(stdout)

	return c, nil
}

// ask sends a request and decodes the answer. After an error, the child has ended.
func (c *child) ask(ctx context.Context, request, answer any) error {
	keep := context.AfterFunc(ctx, c.kill)

	err := json.NewEncoder(c.requests).Encode(request)
	if err == nil {
		err = c.answers.Decode(answer)
	}

	if keep() && err == nil {
		return nil
	}

	c.kill()
	ended := c.process.Wait()

	return cmp.Or(ctx.Err(), whyEnded(cmp.Or(ended, err), c.stderr.String()))
}

func (c *child) kill() { _ = c.process.Process.Kill() }

func (c *child) end() {
	c.kill()
	_ = c.process.Wait()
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
	case strings.HasPrefix(firstLine, "panic: "):
		return fmt.Errorf("its process failed: %w %s", err, firstLine)
	default:
		return fmt.Errorf("%w: %w %s", ErrMachine, err, firstLine)
	}
}
