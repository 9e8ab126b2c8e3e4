package sandbox

import (
	"os"
	"sync"
	"testing"
	"time"
)

var processIDs = []Job[int, int]{{Name: "first id", Work: processID}, {Name: "second id", Work: processID}}

func processID(int, *Watch) int { return os.Getpid() }

func init() {
	for _, job := range processIDs {
		job.Serve()
	}
}

func TestMemoryBoundsTheChildrenOfAllJobs(t *testing.T) {
	const processors, want = 32, 3

	f := newFamily(processors, 2<<30)

	for _, job := range processIDs {
		var (
			askers sync.WaitGroup
			mutex  sync.Mutex
			seen   = map[int]bool{}
		)

		for range processors {
			askers.Go(func() {
				var got answer[int]
				if err := f.ask(t.Context(), job.Name, true, request[int]{Limit: time.Minute}, &got); err != nil {
					t.Error(err)
				}

				mutex.Lock()
				defer mutex.Unlock()

				seen[got.Output] = true
			})
		}

		if askers.Wait(); len(seen) > want || len(f.idle) > want {
			t.Errorf("%s: %d children have worked and %d are alive, want at most %d", job.Name, len(seen), len(f.idle), want)
		}
	}
}
