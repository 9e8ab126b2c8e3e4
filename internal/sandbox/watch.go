package sandbox

import (
	"fmt"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

const (
	maxMemory = 512 << 20
	maxStack  = 128 << 20
	// wallFactor bounds a lap that waits, or whose time is excused, by a multiple of its limit.
	wallFactor = 20
	tick       = 5 * time.Millisecond
)

var errMemory = fmt.Errorf("it was stopped for needing more than %d MiB of memory", maxMemory>>20)

// Watch ends the child when it passes a limit. It counts processor time, so
// that a busy machine does not change the verdict.
type Watch struct {
	limit time.Duration

	mutex    sync.Mutex
	lapStart time.Time
	deadline time.Duration // in processor time
	excused  bool
}

func startWatch(limit time.Duration) *Watch {
	debug.SetMaxStack(maxStack)
	debug.SetMemoryLimit(maxMemory * 3 / 4)

	watch := &Watch{limit: limit}
	watch.Lap()

	go func() {
		heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}

		for range time.Tick(tick) {
			if metrics.Read(heap); heap[0].Value.Uint64() > maxMemory {
				stop(errMemory)
			}

			if watch.isLate() {
				stop(fmt.Errorf("it was stopped for running longer than %s, the limit of --max-render-time", limit))
			}
		}
	}()

	return watch
}

func (w *Watch) isLate() bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()

	return !w.excused && processorTime() > w.deadline || time.Since(w.lapStart)/wallFactor > max(w.limit, time.Second)
}

// Lap gives the work that follows the whole limit again.
func (w *Watch) Lap() {
	w.mutex.Lock()
	defer w.mutex.Unlock()

	w.lapStart, w.deadline = time.Now(), processorTime()+w.limit
}

// Excuse does not count the processor time of work that is slow but sure to end.
func (w *Watch) Excuse(work func()) {
	w.mutex.Lock()
	w.excused = true
	left := w.deadline - processorTime()
	w.mutex.Unlock()

	defer func() {
		w.mutex.Lock()
		defer w.mutex.Unlock()

		w.excused, w.deadline = false, processorTime()+left
	}()

	work()
}

// HasSpent reports whether the job as a whole has used the time of so many laps.
func (w *Watch) HasSpent(laps int) bool { return processorTime()/time.Duration(laps) > w.limit }
