package main

import (
	"bytes"
	"fmt"
	"net/http"
	"runtime/debug"
	"sync/atomic"
	"time"
)

const (
	overloadFactor = 3
	// wantedShare is the part of its best rate at which an overloaded server must still give verdicts.
	wantedShare = 0.5
	// callerTimeout is the shortest that an API server can be given. A later answer counts for nothing.
	callerTimeout = time.Second
)

// load counts the answers of one run, in requests a second.
type load struct{ offered, verdicts, shed, late float64 }

// offer sends one request in each interval, whatever the server does. With none, each client sends as soon as it has its answer.
func offer(clients []client, probes []probe, interval time.Duration) (load, error) {
	var verdicts, shed, late atomic.Int64

	prepared := make([][]byte, len(probes))
	for i, one := range probes {
		prepared[i] = post(fmt.Sprint("/validate?timeout=", callerTimeout), one.body)
	}

	started := time.Now()

	err := share(clients, func(c client, number int) (bool, error) {
		due := started.Add(time.Duration(number) * interval)
		if max(due.Sub(started), time.Since(started)) > *overloadTime {
			return false, nil
		}

		time.Sleep(time.Until(due))

		sent := time.Now()

		switch status, reply, err := c.exchange(prepared[number%len(probes)]); {
		case err != nil:
			return false, err
		case time.Since(sent) > callerTimeout, bytes.Contains(reply, []byte("timeout ran out")):
			late.Add(1)
		case status == http.StatusServiceUnavailable:
			shed.Add(1)
		case probes[number%len(probes)].isRight(status, reply):
			verdicts.Add(1)
		default:
			return false, fmt.Errorf("a wrong answer under load: %d %.500s", status, reply)
		}

		return true, nil
	})

	rate := func(count *atomic.Int64) float64 { return float64(count.Load()) / time.Since(started).Seconds() }
	offered := float64(verdicts.Load()+shed.Load()+late.Load()) / overloadTime.Seconds()

	return load{offered: offered, verdicts: rate(&verdicts), shed: rate(&shed), late: rate(&late)}, err
}

// overload finds the server's best rate, and then offers it three times that.
func (b *bench) overload() error {
	s, err := b.startFleetvet("fleetvet serve", *fleetvet)
	if err != nil {
		return err
	}

	// The clients share the cores with the server, and each garbage collection scans the stacks of thousands of them.
	defer debug.SetGCPercent(debug.SetGCPercent(800))

	probes := numbered(0, *requests, createProbe)

	best, err := offer(s.clients, probes, 0)
	if err != nil {
		return err
	}

	// These are enough to fill the queue of a server that sheds nothing until it answers too late.
	many, err := s.connect(*clients + int(1.5*best.verdicts*callerTimeout.Seconds()))
	if err != nil {
		return err
	}

	got, err := offer(many, probes, time.Duration(float64(time.Second)/(overloadFactor*best.verdicts)))
	if err != nil {
		return err
	}

	fmt.Printf("\nthe best rate is %.0f verdicts a second. Offered %.0f, it gave %.0f in time (%.0f%%), shed %.0f and was late with %.0f\n",
		best.verdicts, got.offered, got.verdicts, 100*got.verdicts/best.verdicts, got.shed, got.late)

	if got.offered < 0.9*overloadFactor*best.verdicts || got.verdicts < wantedShare*best.verdicts || got.late > 0 {
		return fmt.Errorf("the target is no late answer, and %.0f%% of the best rate, under %d times that load", 100*wantedShare, overloadFactor)
	}

	return nil
}
