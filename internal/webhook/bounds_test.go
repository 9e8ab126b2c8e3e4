package webhook

import (
	"fmt"
	"testing"

	"github.com/fleetvet/fleetvet/internal/checker/rules"
	"github.com/fleetvet/fleetvet/internal/config"
)

func TestANumberMayReturnToItsBoundsInSteps(t *testing.T) {
	cfg := must(config.Parse("house.yaml", []byte("house: {replicas: {min: 5, max: 100}, counterCapacity: {max: 100}}")))

	h := hookWith(cfg, must(rules.New(cfg)))

	replicas := func(count int) []byte { return fleet(fmt.Sprintf("replicas: %d", count)) }

	for _, test := range []struct {
		from, to int
		want     string
	}{
		{500, 150, "warned"},
		{1000, 999, "warned"},
		{0, 2, "warned"},
		{500, 100, "admitted"},
		{150, 500, "denied"},
		{2, 0, "denied"},
		{500, 2, "denied"},
		{2, 101, "denied"},
		{100, 101, "denied"},
	} {
		t.Run(fmt.Sprint(test.from, " to ", test.to), func(t *testing.T) {
			var phrases []string
			if test.want == "warned" {
				phrases = []string{fmt.Sprintf("as before, spec.replicas: replicas %d is", test.to)}
			}

			h.ask(t, scale("fleets", test.from, test.to)).expect(t, test.want, phrases...)
			h.ask(t, update(replicas(test.from), replicas(test.to))).expect(t, test.want, phrases...)
		})
	}

	counter := func(text string) []byte { return fleet("replicas: 5", "template: {spec: {counters: {"+text+"}}}") }

	h.ask(t, update(counter("rooms: {capacity: 500}"), counter("rooms: {capacity: 150}"))).expect(t, "warned", "as before")
	h.ask(t, update(counter("rooms: {capacity: 500}"), counter("seats: {capacity: 150}"))).expect(t, "denied")
	h.ask(t, update(counter("rooms: {capacity: 500}"), counter("rooms: {count: 0}"))).expect(t, "denied", "capacity 1000")
}
