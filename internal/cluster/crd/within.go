package crd

import (
	"context"
	"errors"
	"fmt"
	"time"
)

var errTimeout = errors.New("the validation timed out")

// within runs library code under a timeout, and turns its panic into an error. Only CEL can be interrupted,
// so work on a large input runs on a goroutine of its own, which is abandoned at the timeout.
func within[T any](ctx context.Context, timeout time.Duration, isLarge bool, work func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, errTimeout)
	defer cancel()

	var (
		result, none T
		done         = make(chan error, 1)
	)

	run := func() {
		var err error

		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("the validator failed: %v", cause)
			}

			done <- err
		}()

		result, err = work(ctx)
	}

	if isLarge {
		go run()
	} else {
		run()
	}

	select {
	case err := <-done:
		if ctx.Err() == nil {
			return result, err
		}
	case <-ctx.Done():
	}

	return none, context.Cause(ctx)
}
