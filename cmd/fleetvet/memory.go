package main

import "os"

// heapFloor is how much may be allocated between collections, however small the live heap.
const heapFloor = 40 << 20

// ballast is never touched, so it takes no physical memory.
var ballast []byte //nolint:unused // the collector counts it

// collectLessOften suits a job that makes much garbage and keeps little. Unlike
// a high GOGC, a floor does not multiply the memory of a run that keeps a lot.
func collectLessOften() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, heapFloor)
	}
}
