package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fleetvet/fleetvet/bench/fleets"
)

const (
	// rounds alternate between the servers, so that all meet the same machine.
	rounds = 5
	warmUp = 100
)

type measurement struct {
	server    *server
	probes    []probe
	latencies []time.Duration
	elapsed   time.Duration
}

func (m *measurement) rate() float64 { return float64(len(m.latencies)) / m.elapsed.Seconds() }

func (m *measurement) percentile(p int) time.Duration {
	slices.Sort(m.latencies)

	return m.latencies[(len(m.latencies)*p+99)/100-1]
}

func compare(ctx context.Context, fleetvet, opa, baseline *server) error {
	ours, theirs := &measurement{server: fleetvet}, &measurement{server: opa}
	all := []*measurement{ours, theirs}

	for number := range warmUp + *requests {
		object, allowed := fleetJSON(number), !fleets.IsFaulty(number)
		ours.probes = append(ours.probes, reviewProbe(number, object, nil, allowed))
		theirs.probes = append(theirs.probes, opaProbe(object, allowed))
	}

	other := &measurement{server: baseline, probes: ours.probes}
	if baseline != nil {
		all = append(all, other)
	}

	for _, m := range all {
		if _, err := m.server.send(ctx, m.probes[:warmUp]); err != nil {
			return err
		}
	}

	for round := range rounds {
		for _, m := range all {
			started := time.Now()

			latencies, err := m.server.send(ctx, m.probes[warmUp:][*requests*round/rounds:*requests*(round+1)/rounds])
			if err != nil {
				return err
			}

			m.latencies, m.elapsed = append(m.latencies, latencies...), m.elapsed+time.Since(started)
		}
	}

	fmt.Printf("%d distinct Fleets from %d clients, every verdict right\n\n", *requests, *clients)
	fmt.Printf("%-18s %12s %10s %10s\n", "", "requests/s", "p50 ms", "p99 ms")

	for _, m := range all {
		fmt.Printf("%-18s %12.0f %10.1f %10.1f\n", m.server.name, m.rate(), 1000*m.percentile(50).Seconds(), 1000*m.percentile(99).Seconds())
	}

	fmt.Printf("\nfleetvet answers %.1f times as many requests\n", ours.rate()/theirs.rate())

	if baseline != nil {
		fmt.Printf("and %.2f times as many as the baseline\n", ours.rate()/other.rate())

		if ours.rate() < wantedOfBaseline*other.rate() {
			return fmt.Errorf("the target is %.1f times the baseline's requests", wantedOfBaseline)
		}
	}

	if ours.rate() < wantedRatio*theirs.rate() || ours.percentile(99) >= theirs.percentile(99) {
		return fmt.Errorf("the target is %d times as many requests, with a lower p99", wantedRatio)
	}

	return nil
}
