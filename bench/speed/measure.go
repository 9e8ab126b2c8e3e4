package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// job is a command, with a pattern that its output must match: a run that went wrong has no time.
type job struct {
	name  string
	args  []string
	stdin string
	want  string
}

// sample holds seconds of wall and of CPU time, and the peak memory in MiB.
type sample struct {
	wall, cpu, memory float64
}

func (j job) measure() (sample, error) {
	var output bytes.Buffer

	command := exec.Command(j.args[0], j.args[1:]...)
	command.Stdout, command.Stderr = &output, &output

	if j.stdin != "" {
		data, err := os.ReadFile(j.stdin)
		if err != nil {
			return sample{}, err
		}

		command.Stdin = bytes.NewReader(data)
	}

	start := time.Now()
	if err := command.Start(); err != nil {
		return sample{}, err
	}

	peak := make(chan float64)
	go func() { peak <- watchMemory(command.Process.Pid) }()

	// Findings make the exit code 1, so the output decides.
	err := command.Wait()
	wall := time.Since(start)

	if !regexp.MustCompile(j.want).Match(output.Bytes()) {
		return sample{}, fmt.Errorf("%s (%v): no %q in ...%s", j.name, err, j.want, output.Bytes()[max(output.Len()-600, 0):]) //nolint:errorlint // err may be nil
	}

	state := command.ProcessState

	return sample{wall: wall.Seconds(), cpu: (state.UserTime() + state.SystemTime()).Seconds(), memory: <-peak}, nil
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*([0-9]+) kB`)

// watchMemory follows a process to its end, and gives 0 outside Linux. The peak
// that wait reports would not do: a child inherits that of its parent.
func watchMemory(pid int) float64 {
	for kilobytes := 0; ; time.Sleep(10 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))

		match := highWaterMark.FindSubmatch(status)
		if match == nil {
			return float64(kilobytes) / 1024
		}

		kilobytes, _ = strconv.Atoi(string(match[1]))
	}
}

// compare takes the jobs in turn, so that a change in the machine's load hits them alike.
func compare(title string, rounds int, jobs ...job) error {
	samples := make([][]sample, len(jobs))

	for range rounds {
		for i, job := range jobs {
			taken, err := job.measure()
			if err != nil {
				return err
			}

			samples[i] = append(samples[i], taken)
		}
	}

	fmt.Printf("\n%s\n", title)

	first := median(samples[0])

	for i, job := range jobs {
		s := median(samples[i])
		fmt.Printf("  %-40s %7.2f s (x%5.2f)  %4.1f cores  %5.0f MiB (x%5.2f)\n",
			job.name, s.wall, s.wall/first.wall, s.cpu/s.wall, s.memory, s.memory/first.memory)
	}

	return nil
}

func median(samples []sample) sample {
	of := func(field func(sample) float64) float64 {
		values := make([]float64, len(samples))
		for i, s := range samples {
			values[i] = field(s)
		}

		slices.Sort(values)

		return values[len(values)/2]
	}

	return sample{
		wall:   of(func(s sample) float64 { return s.wall }),
		cpu:    of(func(s sample) float64 { return s.cpu }),
		memory: of(func(s sample) float64 { return s.memory }),
	}
}
