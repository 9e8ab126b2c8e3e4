package main

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	// fleetvet must answer this many times the requests of OPA, and of another build.
	wantedOfOPA      = 2
	wantedOfBaseline = 0.9

	warmUp = 100
)

type measurement struct {
	*server
	probeOf   func(number int) probe
	latencies []time.Duration
	elapsed   time.Duration
}

func (m *measurement) rate() float64 { return float64(len(m.latencies)) / m.elapsed.Seconds() }

func (m *measurement) percentile(p int) time.Duration {
	slices.Sort(m.latencies)

	return m.latencies[(len(m.latencies)*p+99)/100-1]
}

// serve compares the webhook with stock OPA and the portable edition.
func (b *bench) serve() error {
	ours, theirs, other := &measurement{probeOf: createProbe}, &measurement{probeOf: opaProbe}, &measurement{probeOf: createProbe}
	all := []*measurement{ours, theirs}

	var errs [3]error

	ours.server, errs[0] = b.startFleetvet("fleetvet serve", *fleetvet)
	theirs.server, errs[1] = b.startOPA()

	if *baseline != "" {
		other.server, errs[2] = b.startFleetvet("the baseline", *baseline)
		all = append(all, other)
	}

	if err := errors.Join(errs[:]...); err != nil {
		return err
	}

	for _, m := range all {
		if _, err := m.send(numbered(0, warmUp, m.probeOf)); err != nil {
			return err
		}
	}

	// The servers take turns, so that a change in the machine's load hits them alike.
	for round := range *rounds {
		for _, m := range all {
			probes := numbered(warmUp+*requests*round/(*rounds), warmUp+*requests*(round+1)/(*rounds), m.probeOf)
			started := time.Now()

			latencies, err := m.send(probes)
			if err != nil {
				return err
			}

			m.latencies, m.elapsed = append(m.latencies, latencies...), m.elapsed+time.Since(started)
		}
	}

	fmt.Printf("\n%d distinct Fleets from %d clients, every verdict right\n\n", *requests, *clients)
	fmt.Printf("%-18s %12s %10s %10s\n", "", "requests/s", "p50 ms", "p99 ms")

	for _, m := range all {
		fmt.Printf("%-18s %12.0f %10.1f %10.1f\n", m.name, m.rate(), 1000*m.percentile(50).Seconds(), 1000*m.percentile(99).Seconds())
	}

	fmt.Printf("\nfleetvet answers %.1f times as many requests\n", ours.rate()/theirs.rate())

	if *baseline != "" {
		fmt.Printf("and %.2f times as many as the baseline\n", ours.rate()/other.rate())

		if ours.rate() < wantedOfBaseline*other.rate() {
			return fmt.Errorf("the target is %.1f times the baseline's requests", wantedOfBaseline)
		}
	}

	if ours.rate() < wantedOfOPA*theirs.rate() || ours.percentile(99) >= theirs.percentile(99) {
		return fmt.Errorf("the target is %d times as many requests, with a lower p99", wantedOfOPA)
	}

	return nil
}
