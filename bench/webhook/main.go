// Command webhook measures "fleetvet serve" beside stock "opa run --server"
// with the portable edition, both over TLS on loopback, and then soaks
// fleetvet with good and malformed requests, and overloads it. It fails on a wrong verdict,
// on growing memory, and if fleetvet misses its target.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// wantedRatio is how many times OPA's requests per second fleetvet must answer.
const wantedRatio = 2

// wantedOfBaseline is the same for another build of fleetvet.
const wantedOfBaseline = 0.9

var (
	fleetvetPath = flag.String("fleetvet", "bin/fleetvet", "the `program` to measure")
	baselinePath = flag.String("baseline", "", "another build's `program`, to compare with in the same run")
	overloadTime = flag.Duration("overload", 10*time.Second, "how long to offer three times the best rate; 0 for not at all")
	opaPath      = flag.String("opa", "opa", "stock OPA's `program`")
	requests     = flag.Int("requests", 3000, "distinct Fleets to send to each server")
	soakRequests = flag.Int("soak", 100_000, "mixed requests to send to fleetvet; 0 for none")
	clients      = flag.Int("clients", 8, "connections that send at once")
)

func main() {
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)

	stop()

	if err != nil {
		fmt.Fprintln(os.Stderr, "bench/webhook:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) (err error) {
	if *requests < rounds || *clients < 1 || (*soakRequests != 0 && *soakRequests < stretches) {
		return errors.New("too few requests or clients")
	}

	dir, err := os.MkdirTemp("", "fleetvet-bench")
	if err != nil {
		return err
	}

	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	ours, theirs, baseline, err := startServers(ctx, dir)

	defer ours.stop()
	defer theirs.stop()
	defer baseline.stop()

	if err != nil {
		return err
	}

	compared := compare(ctx, ours, theirs, baseline)
	theirs.stop()
	baseline.stop()

	if *soakRequests != 0 {
		compared = errors.Join(compared, soak(ctx, ours))
	}

	if *overloadTime <= 0 {
		return compared
	}

	return errors.Join(compared, overload(ctx, ours))
}
