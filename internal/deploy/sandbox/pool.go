package sandbox

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// maxIdle is how long a child waits for more work before it is ended.
const maxIdle = 5 * time.Second

// Pool runs a job many times in a few children. A child that dies is replaced.
// The job must leave nothing behind that changes its next result.
type Pool[In, Out any] struct{ Job[In, Out] }

// NewPool returns one that starts its children as they are needed.
func NewPool[In, Out any](job Job[In, Out]) *Pool[In, Out] { return &Pool[In, Out]{job} }

// Run is Job.Run in one of the pool's children.
func (p *Pool[In, Out]) Run(ctx context.Context, input In, terms Terms) (Out, error) {
	return p.run(input, terms, func(request, answer any) error { return children().ask(ctx, p.Name, true, request, answer) })
}

// children are those of all the jobs.
var children = sync.OnceValue(func() *family {
	// If neither source knows the memory, there are the fewest children.
	memory, _ := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)()

	return newFamily(runtime.GOMAXPROCS(0), memory)
})

// family keeps no more children alive than the memory holds if each reaches its limit, and no more at work than there are processors.
type family struct {
	size    int
	working chan struct{}

	mutex sync.Mutex
	// idle has the child that has waited longest first.
	idle []idleChild
}

type idleChild struct {
	*child

	job        string
	retirement *time.Timer
}

func newFamily(processors int, memory uint64) *family {
	// One share is left for this process.
	size := max(int(memory/maxMemory)-1, 1)

	return &family{size: size, working: make(chan struct{}, min(processors, size))}
}

func (f *family) ask(ctx context.Context, job string, isReused bool, request, answer any) error {
	select {
	case f.working <- struct{}{}:
		defer func() { <-f.working }()
	case <-ctx.Done():
		return ctx.Err()
	}

	worker, err := f.take(job)
	if err == nil {
		err = worker.ask(ctx, request, answer)
	}

	if err != nil {
		return err
	}

	if !isReused {
		worker.end()

		return nil
	}

	f.mutex.Lock()
	defer f.mutex.Unlock()

	f.idle = append(f.idle, idleChild{child: worker, job: job, retirement: time.AfterFunc(maxIdle, worker.end)})

	return nil
}

// take returns an idle child of the job, or else makes room for a new one.
func (f *family) take(job string) (*child, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()

	for i, one := range slices.Backward(f.idle) {
		if one.job == job {
			if f.idle = slices.Delete(f.idle, i, i+1); one.retirement.Stop() {
				return one.child, nil
			}
		}
	}

	for ; len(f.idle)+len(f.working) > f.size; f.idle = f.idle[1:] {
		if f.idle[0].retirement.Stop() {
			f.idle[0].end()
		}
	}

	return startChild(job)
}
