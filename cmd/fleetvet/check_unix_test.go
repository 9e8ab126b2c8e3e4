//go:build unix

package main

import (
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
)

// endsBy waits for fleetvet to die of the signal, as a shell expects, and without a word.
func endsBy(t *testing.T, command *exec.Cmd, stderr *strings.Builder, want syscall.Signal) {
	t.Helper()

	err := command.Wait()
	if status, _ := command.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != want || stderr.Len() > 0 {
		t.Errorf("ended with %v and printed %q; want %v and nothing", err, stderr, want)
	}
}

func TestAClosedPipeEndsQuietly(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}

	var stderr strings.Builder

	command := exec.CommandContext(t.Context(), "fleetvet", "check", "-")
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader("a: ["), writer, &stderr

	for _, step := range []func() error{reader.Close, command.Start, writer.Close} {
		if err := step(); err != nil {
			t.Fatal(err)
		}
	}

	endsBy(t, command, &stderr, syscall.SIGPIPE)
}

func TestAnInterruptEndsAWaitForInput(t *testing.T) {
	// A job in the background inherits an ignored SIGINT, and would pass that on, unless it handles the signal.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	defer signal.Reset(os.Interrupt)

	var stderr strings.Builder

	command := exec.CommandContext(t.Context(), "fleetvet", "check", "-")
	command.Stderr = &stderr

	input, err := command.StdinPipe()
	if err == nil {
		err = command.Start()
	}

	if err != nil {
		t.Fatal(err)
	}

	// More than a pipe holds, so that fleetvet is reading by the time that this returns.
	if _, err := input.Write([]byte(strings.Repeat("# comment\n", 200_000))); err != nil {
		t.Fatal(err)
	}

	if err := command.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}

	endsBy(t, command, &stderr, syscall.SIGINT)
}
