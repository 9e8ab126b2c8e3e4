package webhook

import (
	"context"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// bytesPerTurn makes a large review take the place of several small ones, since it needs their memory.
	bytesPerTurn = 256 << 10
	// smoothing is about how many of the latest reviews make up the usual time of one.
	smoothing = 16
)

// turns bounds the reviews that are evaluated at once, and sheds those that would get their turn too late.
type turns struct {
	free  *semaphore.Weighted
	total int64

	lock sync.Mutex
	// awaited counts the turns that requests are waiting for.
	awaited int64
	// usual is the moving average of the time for which a turn is held.
	usual time.Duration
}

func newTurns(total int64) *turns { return &turns{free: semaphore.NewWeighted(total), total: total} }

// await waits for leave to evaluate a body of this size. The context must have a deadline.
func (t *turns) await(ctx context.Context, size int) (finish func(), _ *refusal) {
	// One turn is always left, so that a single large review does not hold up the small ones.
	count := min(1+int64(size/bytesPerTurn), t.total-1)
	if !t.free.TryAcquire(count) && !t.queue(ctx, count) {
		return nil, overloaded
	}

	started := time.Now()

	// Let the requests that have arrived reach the queue. Otherwise they would wait in Go's scheduler, where nothing can shed them.
	runtime.Gosched()

	return func() {
		t.record(time.Since(started))
		t.free.Release(count)
	}, nil
}

// queue reports whether the turns came in time. It does not wait at all if the requests ahead will take too long.
func (t *turns) queue(ctx context.Context, count int64) bool {
	deadline, _ := ctx.Deadline()

	longest, joined := t.join(count, time.Until(deadline))
	if !joined {
		return false
	}

	defer t.leave(count)

	ctx, cancel := context.WithTimeout(ctx, longest)
	defer cancel()

	return t.free.Acquire(ctx, count) == nil
}

// join returns the longest wait that leaves a review half of its time, and twice the usual.
// The expected wait must be well below that, or a small delay would shed a request after it has waited.
func (t *turns) join(count int64, left time.Duration) (longest time.Duration, joined bool) {
	t.lock.Lock()
	defer t.lock.Unlock()

	longest = left - max(left/2, 2*t.usual)
	if expected := t.usual * time.Duration(t.awaited+count) / time.Duration(t.total); expected >= longest*3/4 {
		return 0, false
	}

	t.awaited += count

	return longest, true
}

func (t *turns) leave(count int64) {
	t.lock.Lock()
	defer t.lock.Unlock()

	t.awaited -= count
}

func (t *turns) record(held time.Duration) {
	t.lock.Lock()
	defer t.lock.Unlock()

	if t.usual == 0 {
		t.usual = held
	}

	t.usual += (held - t.usual) / smoothing
}
