package main

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Between two collections the heap may grow by heapFloor, and by growthPercent of what is live.
const (
	heapFloor     = 60 << 20
	growthPercent = 40
	// smallestHeap is what the collector takes a smaller one for.
	smallestHeap = 4 << 20
)

// collectLessOften suits a job that makes much garbage and keeps little. Unlike
// a high GOGC, a floor does not multiply the memory of a run that keeps a lot.
// A ballast would not do: now and then Go clears it, and it then takes real memory.
func collectLessOften() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}

	go func() {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}

		for inForce := 0; ; time.Sleep(10 * time.Millisecond) {
			metrics.Read(live)

			if percent := growthPercent + int(100*heapFloor/max(live[0].Value.Uint64(), smallestHeap)); percent != inForce {
				debug.SetGCPercent(percent)
				inForce = percent
			}
		}
	}()
}
