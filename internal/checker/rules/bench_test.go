package rules_test

import (
	"testing"

	"github.com/fleetvet/fleetvet/bench/fleets"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/rules"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/document"
)

// BenchmarkFleet is for profiles: it reads and checks one Fleet at a time.
func BenchmarkFleet(b *testing.B) {
	builtIn := must(rules.New(&config.Config{}))

	texts := make([][]byte, 1000)
	for i := range texts {
		texts[i] = fleets.YAML(i)
	}

	for i := 0; b.Loop(); i = (i + 1) % len(texts) {
		verdict, err := builtIn.Check(b.Context(), checker.Request{Document: document.Read("fleet.yaml", texts[i])[0]})
		if err != nil || (len(verdict.Findings) > 0) != fleets.IsFaulty(i) {
			b.Fatalf("Fleet %d: %v, %v", i, verdict.Findings, err)
		}
	}
}
