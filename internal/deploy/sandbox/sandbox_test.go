package sandbox_test

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/fleetvet/fleetvet/internal/deploy/sandbox"
)

const limit = 200 * time.Millisecond

var job = sandbox.Job[string, string]{Name: "test", Work: func(order string, watch *sandbox.Watch) string {
	switch order {
	case "spin":
		spin(time.Hour)
	case "grow":
		return strings.Repeat("x", 8<<30)
	case "recurse":
		return strings.Repeat("x", recurse(1))
	case "panic":
		panic("out of order")
	case "die":
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Kill()

		time.Sleep(time.Minute)
	case "excused":
		watch.Excuse(func() { spin(3 * limit) })
	case "keys":
		for {
			watch.Lap()
			watch.Excuse(func() { spin(limit) })
		}
	case "wait":
		time.Sleep(3 * limit)
	}

	return "done: " + order
}}

// caller holds a connection to an address for as long as it lives.
var caller = sandbox.Job[string, bool]{Name: "caller", Work: func(address string, _ *sandbox.Watch) bool {
	connection, err := net.Dial("tcp", address)
	if err == nil {
		_, err = io.Copy(io.Discard, connection)
	}

	return err == nil
}}

var parent = sandbox.Job[string, bool]{Name: "parent", Work: func(address string, _ *sandbox.Watch) bool {
	called, _ := caller.Run(context.Background(), address, sandbox.Terms{Limit: time.Hour})

	return called
}}

func init() {
	job.Serve()
	caller.Serve()
	parent.Serve()
}

func spin(length time.Duration) {
	for start := time.Now(); time.Since(start) < length; {
		continue
	}
}

func recurse(depth int) int {
	if depth == 0 {
		return 0
	}

	return recurse(depth+1) + 1
}

func TestOnlyCountedProcessorTimeStopsAJob(t *testing.T) {
	for _, order := range []string{"nothing", "excused", "wait"} {
		if got, err := job.Run(t.Context(), order, sandbox.Terms{Limit: limit}); err != nil || got != "done: "+order {
			t.Errorf("%s: got %q, %v", order, got, err)
		}
	}
}

func TestSaysWhyAJobEnded(t *testing.T) {
	for _, test := range []struct {
		order string
		limit time.Duration
		want  string
	}{
		{"spin", limit, "running longer than 200ms"},
		{"keys", limit, "generating keys, certificates or password hashes for longer than 5s"},
		{"grow", time.Minute, "more than 512 MiB"},
		{"recurse", time.Minute, "recursion without end"},
		{"panic", time.Minute, "out of order"},
	} {
		if _, err := job.Run(t.Context(), test.order, sandbox.Terms{Limit: test.limit}); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.order, err, test.want)
		}
	}
}

func TestEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()

	if _, err := job.Run(ctx, "spin", sandbox.Terms{Limit: time.Hour}); err == nil {
		t.Error("the job was not ended")
	}
}

func TestEndsWhenItsParentIsKilled(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}

	ctx, kill := context.WithCancel(t.Context())
	defer kill()

	go func() {
		_, _ = parent.Run(ctx, listener.Addr().String(), sandbox.Terms{Limit: time.Hour})
		_ = listener.Close()
	}()

	connection, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}

	t.Cleanup(func() { _ = connection.Close() })

	kill()

	if err := connection.SetDeadline(time.Now().Add(10 * time.Second)); err != nil {
		t.Fatal(err)
	}

	if _, err := io.Copy(io.Discard, connection); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the child outlived its parent")
	}
}

func TestOnlyAFailureOfTheMachineAborts(t *testing.T) {
	t.Parallel()

	for order, want := range map[string]bool{"die": true, "panic": false, "spin": false} {
		var cause error

		_, err := job.Run(t.Context(), order, sandbox.Terms{Limit: limit, Abort: func(err error) { cause = err }})
		if err == nil || errors.Is(cause, sandbox.ErrMachine) != want {
			t.Errorf("%s: got %v, and the run was aborted with %v", order, err, cause)
		}
	}
}
