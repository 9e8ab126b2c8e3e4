package deploy

import (
	"context"
	"runtime"
	"slices"
	"sync"
)

// Spread is the one work queue. It runs work on every unit, and on the units that work returns, with a
// fixed pool. The newest units go first, so that few long files are open at once.
func Spread[T any](ctx context.Context, workers int, units []T, work func(context.Context, T) []T) {
	var (
		pool    sync.WaitGroup
		mutex   sync.Mutex
		changed = sync.NewCond(&mutex)
		busy    int
	)

	for range workers {
		pool.Go(func() {
			mutex.Lock()
			defer mutex.Unlock()

			for ctx.Err() == nil && (len(units) > 0 || busy > 0) {
				if len(units) == 0 {
					changed.Wait()

					continue
				}

				last := len(units) - 1
				unit := units[last]
				units = slices.Delete(units, last, last+1)
				busy++

				mutex.Unlock()

				more := work(ctx, unit)

				mutex.Lock()

				units = append(units, more...)
				busy--

				changed.Broadcast()
			}
		})
	}

	pool.Wait()
}

// Each calls work for each item, on every processor.
func Each[T any](ctx context.Context, items []T, work func(T)) {
	Spread(ctx, runtime.GOMAXPROCS(0), slices.Clone(items), func(_ context.Context, item T) []T {
		work(item)

		return nil
	})
}
