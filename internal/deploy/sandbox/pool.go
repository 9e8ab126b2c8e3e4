package sandbox

import (
	"context"
	"runtime"
	"sync"
	"time"
)

// maxIdle is how long a child waits for more work before it is ended.
const maxIdle = 5 * time.Second

// Pool runs a job many times in a few children, at most one for each processor.
// A child that dies is replaced. The job must leave nothing behind that changes its next result.
type Pool[In, Out any] struct {
	Job[In, Out]

	slots chan struct{}
	mutex sync.Mutex
	idle  []idleChild
}

type idleChild struct {
	*child

	retirement *time.Timer
}

// NewPool returns one that starts its children as they are needed.
func NewPool[In, Out any](job Job[In, Out]) *Pool[In, Out] {
	return &Pool[In, Out]{Job: job, slots: make(chan struct{}, runtime.GOMAXPROCS(0))}
}

// Run is Job.Run in one of the pool's children.
func (p *Pool[In, Out]) Run(ctx context.Context, input In, terms Terms) (Out, error) {
	return p.run(input, terms, func(request, answer any) error { return p.ask(ctx, request, answer) })
}

func (p *Pool[In, Out]) ask(ctx context.Context, request, answer any) error {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return ctx.Err()
	}

	worker, err := p.take()
	if err == nil {
		err = worker.ask(ctx, request, answer)
	}

	if err != nil {
		return err
	}

	p.mutex.Lock()
	defer p.mutex.Unlock()

	p.idle = append(p.idle, idleChild{child: worker, retirement: time.AfterFunc(maxIdle, worker.end)})

	return nil
}

func (p *Pool[In, Out]) take() (*child, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()

	for len(p.idle) > 0 {
		last := p.idle[len(p.idle)-1]
		if p.idle = p.idle[:len(p.idle)-1]; last.retirement.Stop() {
			return last.child, nil
		}
	}

	return startChild(p.Name)
}
