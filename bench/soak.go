package main

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"

	"github.com/fleetvet/fleetvet/bench/fleets"
)

const (
	// stretches is how often memory is read.
	stretches = 10
	// allowedGrowth leaves room for the heap to vary between garbage collections.
	allowedGrowth = 1.25
)

// mixedProbe cycles through seven sorts of request. Seven is coprime to fleets.FaultEvery, so each sort meets faulty Fleets.
func mixedProbe(number int) probe {
	object, good := fleetJSON(number), !fleets.IsFaulty(number)
	spoiled := bytes.Replace(object, []byte(`"team-`), []byte(`"team+`), 1)
	created := reviewProbe(number, object, nil, good)

	refused := func(body []byte) probe {
		return probe{path: created.path, body: body, isRight: func(status int, _ []byte) bool { return status == http.StatusBadRequest }}
	}

	switch number % 7 {
	case 0:
		return reviewProbe(number, spoiled, nil, false)
	case 1:
		return reviewProbe(number, spoiled, object, false)
	case 2:
		return reviewProbe(number, bytes.Replace(spoiled, []byte(`"replicas":`), []byte(`"replicas":1`), 1), spoiled, true)
	case 3:
		return refused(created.body[:number%len(created.body)])
	case 4:
		edits := [][2]string{{`"uid"`, `"id"`}, {"k8s.io/v1", "k8s.io/v2"}, {"CREATE", "CRATE"}, {`"object"`, `"subject"`}, {"{", "\x00"}}
		edit := edits[number%len(edits)]

		return refused(bytes.Replace(created.body, []byte(edit[0]), []byte(edit[1]), 1))
	default:
		return created
	}
}

// soak sends good, faulty and malformed requests, and fails if memory grows.
// It reads the collector's goal, which follows the live heap without the sawtooth of the heap in use.
func (b *bench) soak() error {
	s, err := b.startFleetvet("fleetvet serve", *fleetvet)
	if err != nil {
		return err
	}

	var goals []float64

	fmt.Printf("\n%10s %14s %14s %12s\n", "requests", "heap goal MiB", "resident MiB", "goroutines")

	for stretch := range stretches {
		end := *soakRequests * (stretch + 1) / stretches
		if _, err := s.send(numbered(*soakRequests*stretch/stretches, end, mixedProbe)); err != nil {
			return err
		}

		_, page, err := s.clients[0].exchange(get("/metrics"))
		if err != nil {
			return err
		}

		goal := gauge(page, "go_memstats_next_gc_bytes")
		if goal == 0 {
			return fmt.Errorf("no heap goal in the metrics: %.200s", page)
		}

		goals = append(goals, goal)
		fmt.Printf("%10d %14.1f %14.1f %12.0f\n", end, goal/(1<<20), gauge(page, "process_resident_memory_bytes")/(1<<20), gauge(page, "go_goroutines"))
	}

	// Requests in flight only add to a reading, so the lowest is the truest.
	early, late := slices.Min(goals[:stretches/2]), slices.Min(goals[stretches-3:])
	fmt.Printf("\n%d mixed requests, every answer right; the heap goal went from %.1f to %.1f MiB\n", *soakRequests, early/(1<<20), late/(1<<20))

	if late > allowedGrowth*early {
		return fmt.Errorf("memory grew %.2f times", late/early)
	}

	return nil
}

// gauge returns 0 for a metric that is missing.
func gauge(page []byte, name string) float64 {
	line := regexp.MustCompile(`(?m)^` + name + ` (.*)$`).FindSubmatch(page)
	if line == nil {
		return 0
	}

	value, _ := strconv.ParseFloat(string(line[1]), 64)

	return value
}
