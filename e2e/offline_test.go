//go:build e2e

package e2e

import (
	"flag"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const offlineVariable = "FLEETVET_E2E_OFFLINE"

// offline runs the body in a copy of this process, in a network namespace that has only loopback. So a server that
// listens on every address is out of reach, fixed ports are free, and no tool can fetch anything.
func offline(t *testing.T, body func(*testing.T)) {
	t.Helper()

	if os.Getenv(offlineVariable) != "" {
		if links, err := net.Interfaces(); err != nil || !onlyLoopback(links) {
			t.Fatalf("this is no network namespace with only loopback: %v, %v", links, err)
		}

		mustRunIn(t, "", tool(t, "ip"), "link", "set", "lo", "up")
		body(t)

		return
	}

	only := "^" + t.Name() + "$"
	if _, subtests, found := strings.Cut(flag.Lookup("test.run").Value.String(), "/"); found {
		only += "/" + subtests
	}

	// With a PID namespace, the servers end even if the test times out.
	args := []string{"--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"}
	args = append(append(args, os.Args...), "-test.v", "-test.run="+only)

	command := exec.CommandContext(t.Context(), tool(t, "unshare"), args...)
	command.Env = append(os.Environ(), offlineVariable+"=1")
	command.Stdout, command.Stderr = t.Output(), t.Output()

	if err := command.Run(); err != nil {
		t.Fatalf("under unshare: %v", err)
	}
}

func onlyLoopback(links []net.Interface) bool {
	return len(links) == 1 && links[0].Flags&net.FlagLoopback != 0
}

// startServer runs a program until the test ends, and waits until it listens on the port. Its log is an artifact of the test.
func startServer(t *testing.T, name, port string, command *exec.Cmd) {
	t.Helper()

	log, err := os.Create(filepath.Join(t.ArtifactDir(), name+".log"))
	if err != nil {
		t.Fatal(err)
	}

	command.Stdout, command.Stderr = log, log
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}

	t.Cleanup(func() {
		_, _, _ = command.Process.Kill(), command.Wait(), log.Close()
	})

	await(t, name+" to listen", func() (bool, any) {
		connection, err := net.Dial("tcp", net.JoinHostPort(loopback, port))
		if err != nil {
			printed, _ := os.ReadFile(log.Name())

			return false, string(printed)
		}

		return connection.Close() == nil, nil
	})
}

// await polls until the condition holds. If it never does, the test fails with the last state that the condition gave.
func await(t *testing.T, what string, condition func() (done bool, state any)) {
	t.Helper()

	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(30 * time.Millisecond) {
		done, state := condition()
		if done {
			return
		}

		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting for %s: %+v", what, state)
		}
	}
}
