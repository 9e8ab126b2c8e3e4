package admission

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/document"
)

// evaluation is one checker at work on one object. Its other fields may be read once done is closed.
type evaluation struct {
	done    chan struct{}
	verdict checker.Verdict
	err     error
}

// start evaluates in the background, so that a review can end even inside a builtin that cannot be interrupted.
func (r *review) start(ctx context.Context, one checker.Checker, doc document.Document) *evaluation {
	e, s := &evaluation{done: make(chan struct{})}, r.Subject

	r.running.Go(func() {
		defer close(e.done)

		// A crash or a dropped connection would admit the object under failurePolicy Ignore.
		defer func() {
			if cause := recover(); cause != nil {
				e.err = fmt.Errorf("panic: %v", cause)
			}
		}()

		if e.err = ctx.Err(); e.err != nil {
			return
		}

		e.verdict, e.err = one.Check(ctx, checker.Request{Document: doc, Target: r.target, Admission: s.Request, Old: s.previous})
		if doc.Class == document.Unreadable && e.verdict.Unreadable != nil {
			e.err = errors.New("the object cannot be read")
		}

		if e.err != nil {
			e.err = cmp.Or(ctx.Err(), e.err)
		}
	})

	return e
}

// wait returns when the evaluation or the context ends. A result that is ready counts even after that.
func (e *evaluation) wait(ctx context.Context) (checker.Verdict, error) {
	select {
	case <-e.done:
	case <-ctx.Done():
	}

	select {
	case <-e.done:
		return e.verdict, e.err
	default:
		return checker.Verdict{}, ctx.Err()
	}
}
