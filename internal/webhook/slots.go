package webhook

import (
	"context"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// bytesPerSlot makes a large review take the place of several small ones, since it needs their memory.
	bytesPerSlot = 256 << 10
	// smoothing is about how many of the latest reviews make up the typical time.
	smoothing = 16
	// overloadedWait is how long a request waits for a slot before the server counts as overloaded.
	overloadedWait = 10 * time.Millisecond
)

// slots limits how many reviews are evaluated at once, and sheds those that would wait too long.
type slots struct {
	free  *semaphore.Weighted
	total int64

	lock sync.Mutex
	// queued counts the slots that requests are waiting for.
	queued int64
	// typical is the moving average of the time for which a slot is held.
	typical time.Duration
}

func newSlots(total int64) *slots { return &slots{free: semaphore.NewWeighted(total), total: total} }

// acquire waits for the slots that a body of this size needs. The context must have a deadline.
func (s *slots) acquire(ctx context.Context, size int) (finish func(), _ *refusal) {
	// One slot is always left, so that a single large review does not hold up the small ones.
	count := min(1+int64(size/bytesPerSlot), s.total-1)
	arrived := time.Now()

	if !s.free.TryAcquire(count) && !s.wait(ctx, count) {
		return nil, overloaded
	}

	started := time.Now()
	yield(started.Sub(arrived))

	return func() {
		s.record(time.Since(started))
		s.free.Release(count)
	}, nil
}

// yield lets the requests that have arrived reach the queue. Otherwise they would wait in Go's scheduler or in the kernel,
// where nothing can shed them.
func yield(waited time.Duration) {
	if waited < overloadedWait {
		runtime.Gosched()

		return
	}

	// While any goroutine is runnable, Go's network poller wakes only 128 connections every 10 ms. A short sleep lets it run now.
	time.Sleep(5 * time.Microsecond)
}

// wait reports whether it acquired the slots in time. It returns at once if the requests ahead will take too long.
func (s *slots) wait(ctx context.Context, count int64) bool {
	deadline, _ := ctx.Deadline()

	longest, joined := s.enqueue(count, time.Until(deadline))
	if !joined {
		return false
	}

	defer s.dequeue(count)

	ctx, cancel := context.WithTimeout(ctx, longest)
	defer cancel()

	return s.free.Acquire(ctx, count) == nil
}

// isFull reports whether even the smallest request would be shed, so that it need not be read.
func (s *slots) isFull(left time.Duration) bool {
	s.lock.Lock()
	defer s.lock.Unlock()

	_, fits := s.longestWait(1, left)

	return s.queued > 0 && !fits
}

func (s *slots) enqueue(count int64, left time.Duration) (longest time.Duration, joined bool) {
	s.lock.Lock()
	defer s.lock.Unlock()

	if longest, joined = s.longestWait(count, left); joined {
		s.queued += count
	}

	return longest, joined
}

// longestWait is the time left, less the larger of half of it and twice a typical review. A request fits
// only if the expected wait is well below that, or a small delay would shed it after it has waited.
func (s *slots) longestWait(count int64, left time.Duration) (longest time.Duration, fits bool) {
	longest = left - max(left/2, 2*s.typical)
	expected := s.typical * time.Duration(s.queued+count) / time.Duration(s.total)

	return longest, expected < longest*3/4
}

func (s *slots) dequeue(count int64) {
	s.lock.Lock()
	defer s.lock.Unlock()

	s.queued -= count
}

func (s *slots) record(held time.Duration) {
	s.lock.Lock()
	defer s.lock.Unlock()

	if s.typical == 0 {
		s.typical = held
	}

	s.typical += (held - s.typical) / smoothing
}
