//go:build unix

package main

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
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

func TestNoCopyOfTheBaseIsLeftBehind(t *testing.T) {
	repo := t.TempDir()

	// The policy runs until it is stopped.
	for name, text := range map[string]string{
		"map.yaml":  "{apiVersion: v1, kind: ConfigMap, metadata: {name: Wrong}}",
		"slow.rego": "package main\ndeny contains 1 if { some a in numbers.range(1, 1e5); some b in numbers.range(1, 1e5); a < 0 * b }",
	} {
		if err := os.WriteFile(filepath.Join(repo, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	script := "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a"
	if out, err := exec.CommandContext(t.Context(), "sh", "-c", "cd "+repo+" && "+script).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}

	for _, hangsUp := range []bool{false, true} {
		temporary := t.TempDir()
		left := func() []os.DirEntry { entries, _ := os.ReadDir(temporary); return entries }

		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}

		command := exec.CommandContext(t.Context(), "fleetvet", "check", "--base", "HEAD", "map.yaml")
		if hangsUp {
			command.Args = append(command.Args, "-p", "slow.rego")
		}

		command.Dir, command.Stdout, command.Env = repo, writer, append(os.Environ(), "TMPDIR="+temporary)
		if err := errors.Join(reader.Close(), command.Start(), writer.Close()); err != nil {
			t.Fatal(err)
		}

		for hangsUp && len(left()) == 0 {
			time.Sleep(time.Millisecond)
		}

		if hangsUp {
			_ = command.Process.Signal(syscall.SIGHUP)
		}

		if err := command.Wait(); err == nil || len(left()) > 0 {
			t.Errorf("hang-up %t: ended with %v, and left %v", hangsUp, err, left())
		}
	}
}
