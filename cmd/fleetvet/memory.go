package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Between two collections the heap may grow by heapFloor, and by growthPercent of what is live.
const (
	heapFloor     = 60 << 20
	growthPercent = 40
	// smallestHeap is the size that the collector assumes for any smaller heap.
	smallestHeap = 4 << 20
)

// collectLessOften suits a job that makes much garbage and keeps little. Unlike
// a high GOGC, a floor does not multiply the memory of a run that keeps a lot.
// A ballast would not do: now and then Go clears it, and it then takes real memory.
func collectLessOften() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		setHeapGoal([]metrics.Sample{{Name: "/gc/heap/live:bytes"}})
	}
}

// setHeapGoal runs again after each collection, as the cleanup of an object that nothing refers to.
func setHeapGoal(live []metrics.Sample) {
	metrics.Read(live)
	debug.SetGCPercent(growthPercent + int(100*heapFloor/max(live[0].Value.Uint64(), smallestHeap)))
	runtime.AddCleanup(new(*byte), setHeapGoal, live)
}
