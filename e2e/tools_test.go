//go:build e2e

// Package e2e holds fleetvet against the real thing: kube-apiserver, kubectl,
// conftest, opa, gator and Helm, all taken from PATH. Run it with "make e2e".
package e2e

import (
	"bytes"
	"errors"
	"os/exec"
	"path/filepath"
	"testing"
)

// tool finds a program on PATH. A missing one fails the test: a skip would read as a pass.
func tool(t *testing.T, name string) string {
	t.Helper()

	path, err := exec.LookPath(name)
	if err != nil {
		t.Fatalf("%v; run make tools", err)
	}

	return path
}

// fleetvet returns the binary that make built.
func fleetvet(t *testing.T) string {
	t.Helper()

	path, err := filepath.Abs(filepath.Join("..", "bin", "fleetvet"))
	if err == nil {
		_, err = exec.LookPath(path)
	}

	if err != nil {
		t.Fatalf("%v; run make build", err)
	}

	return path
}

// outcome is what a program printed, and how it ended.
type outcome struct {
	stdout, stderr string
	code           int
}

// run runs a program to its end. Any exit code is an outcome; failing to start is not.
func run(t *testing.T, command *exec.Cmd) outcome {
	t.Helper()

	var stdout, stderr bytes.Buffer

	command.Stdout, command.Stderr = &stdout, &stderr

	// The other tools are Go programs that spend much of their time collecting garbage. fleetvet runs as it would for a user.
	if filepath.Base(command.Path) != "fleetvet" {
		command.Env = append(command.Environ(), "GOGC=300")
	}

	err := command.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}

	return outcome{stdout: stdout.String(), stderr: stderr.String(), code: command.ProcessState.ExitCode()}
}
