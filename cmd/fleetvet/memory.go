package main

import (
	"os"
	"runtime/debug"
)

// Between two collections the heap may grow by heapFloor, and by growthPercent of what is live.
const (
	heapFloor     = 60 << 20
	growthPercent = 40
)

// ballast is never touched, so it takes no physical memory.
var ballast []byte //nolint:unused // the collector counts it

// collectLessOften suits a job that makes much garbage and keeps little. Unlike
// a high GOGC, a floor does not multiply the memory of a run that keeps a lot.
func collectLessOften() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, heapFloor*100/growthPercent)

		debug.SetGCPercent(growthPercent)
	}
}
