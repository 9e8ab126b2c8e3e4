package main

import (
	"bytes"
	"context"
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
	stdin []byte
	want  string
	dir   string
	// target, if set, is the highest ratio of its time to that of the first job that the project aims for.
	target float64
}

// tenfold is the target for ten times the input.
const tenfold = 11

func (j job) aiming(target float64) job {
	j.target = target

	return j
}

// in returns the job with a working directory, and more arguments.
func (j job) in(dir string, args ...string) job {
	j.dir, j.args = dir, slices.Concat(j.args, args)

	return j
}

// check returns a job that fails unless fleetvet finds just the faults that were planted.
func check(name, path string, faults int) job {
	return job{name: name, args: []string{*fleetvet, "check", path}, want: fmt.Sprintf(`(?m)^%d errors? and 0 warnings in`, faults)}
}

func (b *bench) kubeconform(crdFile, dir string) job {
	return job{
		name: "kubeconform, a file each",
		args: []string{"kubeconform", "-summary", b.schemas(crdFile), dir},
		want: fmt.Sprintf(`%d resources found .* Errors: 0, Skipped: 0`, *fleetCount),
	}
}

// samples holds, for each run of a job, its seconds of wall and of CPU time, and its peak memory in MiB.
type samples struct {
	wall, cpu, memory []float64
}

func (j job) measure(ctx context.Context, into *samples) error {
	var output bytes.Buffer

	command := exec.CommandContext(ctx, j.args[0], j.args[1:]...)
	command.Dir, command.Stdin, command.Stdout, command.Stderr = j.dir, bytes.NewReader(j.stdin), &output, &output

	start := time.Now()
	if err := command.Start(); err != nil {
		return err
	}

	peak := make(chan float64)
	go func() { peak <- watchMemory(command.Process.Pid) }()

	// Findings make the exit code 1, so the output decides.
	err := command.Wait()
	wall := time.Since(start)

	if !regexp.MustCompile(j.want).Match(output.Bytes()) {
		return fmt.Errorf("%s (%v): no %q in ...%s", j.name, err, j.want, output.Bytes()[max(output.Len()-600, 0):]) //nolint:errorlint // err may be nil
	}

	into.wall = append(into.wall, wall.Seconds())
	into.cpu = append(into.cpu, (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds())
	into.memory = append(into.memory, <-peak)

	return nil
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
func (b *bench) compare(title string, rounds int, jobs ...job) error {
	if b.err != nil {
		return b.err
	}

	taken := make([]samples, len(jobs))

	for range rounds {
		for i, job := range jobs {
			if err := job.measure(b.ctx, &taken[i]); err != nil {
				return err
			}
		}
	}

	fmt.Printf("\n%s\n", title)

	for i, job := range jobs {
		wall, memory := median(taken[i].wall), median(taken[i].memory)
		fmt.Printf("  %-40s %7.2f s (x%5.2f)  %4.1f cores  %5.0f MiB (x%5.2f)",
			job.name, wall, wall/median(taken[0].wall), median(taken[i].cpu)/wall, memory, memory/median(taken[0].memory))

		if job.target > 0 {
			fmt.Printf("  target for the time: x%g", job.target)
		}

		fmt.Println()
	}

	return nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
