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
	// garbagePercent is high, since templates make much garbage and keep little. The limit on memory still holds.
	garbagePercent = 300
	// excusedFactor bounds all the excused time of a job, and wallFactor a lap that waits, by multiples of the limit.
	excusedFactor = 5
	wallFactor    = 20
	tick          = 5 * time.Millisecond
)

var errMemory = fmt.Errorf("it was stopped for needing more than %d MiB of memory", maxMemory>>20)

// Watch ends the child when it passes a limit. It counts processor time, so
// that a busy machine does not change the verdict.
type Watch struct {
	// Seed is that of the Terms.
	Seed string

	// limit is factor times --max-render-time.
	limit  time.Duration
	factor int
	// start is the processor time that the child had used for earlier work.
	start time.Duration
	// ended is closed when the work is done.
	ended chan struct{}

	mutex    sync.Mutex
	files    map[string]bool
	lapStart time.Time
	deadline time.Duration // in processor time

	excused      bool
	excusedSince time.Duration // in processor time
	excusedSum   time.Duration // of the excused work that has ended
}

func startWatch(limit time.Duration, factor int) *Watch {
	debug.SetMaxStack(maxStack)
	debug.SetGCPercent(garbagePercent)
	debug.SetMemoryLimit(maxMemory * 3 / 4)

	watch := &Watch{limit: limit * time.Duration(factor), factor: factor, start: processorTime(), ended: make(chan struct{}), files: map[string]bool{}}
	watch.Lap()

	go func() {
		heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}

		for ticks := time.Tick(tick); ; {
			select {
			case <-watch.ended:
				return
			case <-ticks:
			}

			if metrics.Read(heap); heap[0].Value.Uint64() > maxMemory {
				stop(errMemory)
			}

			if err := watch.overrun(); err != nil {
				stop(err)
			}
		}
	}()

	return watch
}

// overrun says which limit on time has been passed, if any.
func (w *Watch) overrun() error {
	w.mutex.Lock()
	defer w.mutex.Unlock()

	// A low limit makes neither keys nor the machine any faster.
	used, unit := processorTime(), max(w.limit, time.Second)

	switch {
	case !w.excused && used > w.deadline && w.factor > 1:
		return fmt.Errorf("it was stopped for running longer than %s, which is %d times --max-render-time", w.limit, w.factor)
	case !w.excused && used > w.deadline:
		return fmt.Errorf("it was stopped for running longer than %s, the limit of --max-render-time", w.limit)
	case w.excused && (w.excusedSum+used-w.excusedSince)/excusedFactor > unit:
		return fmt.Errorf("it was stopped for generating keys, certificates or password hashes for longer than %s; "+
			"a higher --max-render-time allows more", excusedFactor*unit)
	case time.Since(w.lapStart)/wallFactor > unit:
		return fmt.Errorf("it was stopped for not ending within %s by the clock; a higher --max-render-time allows more", wallFactor*unit)
	default:
		return nil
	}
}

func (w *Watch) touch(file string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()

	w.files[file] = true
}

// Lap gives the work that follows the whole limit again.
func (w *Watch) Lap() {
	w.mutex.Lock()
	defer w.mutex.Unlock()

	w.lapStart, w.deadline = time.Now(), processorTime()+w.limit
}

// Excuse counts the making of a key or a hash against a budget of its own, which no lap renews.
func (w *Watch) Excuse(work func()) {
	w.mutex.Lock()
	w.excused, w.excusedSince = true, processorTime()
	w.mutex.Unlock()

	defer func() {
		w.mutex.Lock()
		defer w.mutex.Unlock()

		spent := processorTime() - w.excusedSince
		w.excused, w.deadline, w.excusedSum = false, w.deadline+spent, w.excusedSum+spent
	}()

	work()
}

// Spent returns the processor time that the job has used.
func (w *Watch) Spent() time.Duration { return processorTime() - w.start }

// HasSpent reports whether the job as a whole has used the time of so many laps.
func (w *Watch) HasSpent(laps int) bool { return w.Spent()/time.Duration(laps) > w.limit }
