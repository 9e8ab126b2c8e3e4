package main

import (
	"context"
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

func fleetJSON(number int) []byte {
	object, err := yaml.YAMLToJSON(fleets.YAML(number))
	if err != nil {
		panic(err)
	}

	return object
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
func opaProbe(object []byte, allowed bool) probe {
	type finding struct{ Severity string }

	return probe{
		path: "/v1/data/fleetvet/findings",
		body: fmt.Appendf(nil, `{"input":%s}`, object),
		isRight: func(status int, reply []byte) bool {
			var answer struct{ Result []finding }

			return status == http.StatusOK && json.Unmarshal(reply, &answer) == nil &&
				answer.Result != nil && slices.Contains(answer.Result, finding{"error"}) != allowed
		},
	}
}

// send shares the probes among the clients, and stops at the first wrong answer.
func (s *server) send(ctx context.Context, probes []probe) ([]time.Duration, error) {
	var next atomic.Int64

	latencies := make([]time.Duration, len(probes))
	senders, ctx := errgroup.WithContext(ctx)

	for range *clients {
		senders.Go(func() error {
			for i := int(next.Add(1)) - 1; i < len(probes); i = int(next.Add(1)) - 1 {
				started := time.Now()
				status, reply, err := s.call(ctx, http.MethodPost, probes[i].path, probes[i].body)
				latencies[i] = time.Since(started)

				if err != nil {
					return fmt.Errorf("%s: %w", s.name, err)
				}

				if !probes[i].isRight(status, reply) {
					return fmt.Errorf("%s gave a wrong answer: %d %.500s\nto %.2000s", s.name, status, reply, probes[i].body)
				}
			}

			return nil
		})
	}

	return latencies, senders.Wait()
}
