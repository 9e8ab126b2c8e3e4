package sandbox

import (
	"syscall"
	"time"
)

// processorTime is what this process has used so far.
func processorTime() time.Duration {
	var created, exited, kernel, user syscall.Filetime

	self, err := syscall.GetCurrentProcess()
	if err == nil {
		err = syscall.GetProcessTimes(self, &created, &exited, &kernel, &user)
	}

	if err != nil {
		stop(err)
	}

	return span(kernel) + span(user)
}

func span(ticks syscall.Filetime) time.Duration {
	return time.Duration(int64(ticks.HighDateTime)<<32|int64(ticks.LowDateTime)) * 100 * time.Nanosecond
}
