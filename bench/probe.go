package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/bench/fleets"
)

// probe is a request, and the test of its answer.
type probe struct {
	path    string
	body    []byte
	isRight func(status int, reply []byte) bool
}

func numbered(from, to int, probeOf func(number int) probe) (all []probe) {
	for number := from; number < to; number++ {
		all = append(all, probeOf(number))
	}

	return all
}

func fleetJSON(number int) []byte {
	object, err := yaml.YAMLToJSON(fleets.YAML(number))
	if err != nil {
		panic(err)
	}

	return object
}

// createProbe asks fleetvet to admit the Fleet with this number.
func createProbe(number int) probe {
	return reviewProbe(number, fleetJSON(number), nil, !fleets.IsFaulty(number))
}

// reviewProbe asks fleetvet to admit an object, as an update if there is an old one.
func reviewProbe(number int, object, old []byte, allowed bool) probe {
	uid, operation := fmt.Sprintf("uid-%d", number), "UPDATE"
	if old == nil {
		operation, old = "CREATE", []byte("null")
	}

	return probe{
		path: "/validate?timeout=10s",
		body: fmt.Appendf(nil, `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","request":{"uid":%q,`+
			`"kind":{"group":"agones.dev","version":"v1","kind":"Fleet"},"resource":{"group":"agones.dev","version":"v1","resource":"fleets"},`+
			`"operation":%q,"userInfo":{"username":"bench"},"object":%s,"oldObject":%s}}`, uid, operation, object, old),
		isRight: func(status int, reply []byte) bool {
			var review struct {
				Response struct {
					UID     string
					Allowed bool
					Status  struct{ Code int }
				}
			}

			if status != http.StatusOK || json.Unmarshal(reply, &review) != nil {
				return false
			}

			// A failed evaluation denies too, but with another code.
			return review.Response.UID == uid && review.Response.Allowed == allowed && (allowed || review.Response.Status.Code == http.StatusForbidden)
		},
	}
}

// opaProbe gives OPA the bare object, which is less to read than a review.
func opaProbe(number int) probe {
	type finding struct{ Severity string }

	return probe{
		path: "/v1/data/fleetvet/findings",
		body: fmt.Appendf(nil, `{"input":%s}`, fleetJSON(number)),
		isRight: func(status int, reply []byte) bool {
			var answer struct{ Result []finding }

			return status == http.StatusOK && json.Unmarshal(reply, &answer) == nil &&
				answer.Result != nil && slices.Contains(answer.Result, finding{"error"}) == fleets.IsFaulty(number)
		},
	}
}

// send shares the probes among the server's clients, and returns the time that each took. It stops at the first wrong answer.
func (s *server) send(probes []probe) ([]time.Duration, error) {
	latencies := make([]time.Duration, len(probes))

	return latencies, share(s.clients, func(c client, i int) (bool, error) {
		if i >= len(probes) {
			return false, nil
		}

		started := time.Now()
		status, reply, err := c.exchange(post(probes[i].path, probes[i].body))

		if latencies[i] = time.Since(started); err == nil && !probes[i].isRight(status, reply) {
			err = fmt.Errorf("%s gave a wrong answer: %d %.500s\nto %.2000s", s.name, status, reply, probes[i].body)
		}

		return true, err
	})
}

// share hands out the numbers from 0 up. Each client takes the next until step returns false or an error.
func share(clients []client, step func(c client, number int) (goOn bool, err error)) error {
	var (
		next    atomic.Int64
		senders errgroup.Group
	)

	for _, c := range clients {
		senders.Go(func() error {
			for {
				if goOn, err := step(c, int(next.Add(1))-1); !goOn || err != nil {
					return err
				}
			}
		})
	}

	return senders.Wait()
}
