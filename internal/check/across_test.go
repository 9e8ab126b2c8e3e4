package check_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/deploy"
)

const scaledFleet = `---
apiVersion: agones.dev/v1
kind: Fleet
metadata: {name: arena-%[1]d, namespace: games}
spec:
  replicas: 1
  template:
    spec:
      counters: {rooms: {capacity: 4}}
      template: {spec: {containers: [{name: game, image: "registry.example/arena:2.4"}]}}
---
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata: {name: arena-%[1]d, namespace: games}
spec:
  fleetName: arena-%[1]d
  policy: {type: Counter, counter: {key: %[2]s, bufferSize: 2, maxCapacity: 40}}
`

// BenchmarkAcross shows that the time for each Fleet stays flat, even when every environment repeats the same names.
func BenchmarkAcross(b *testing.B) {
	const fleetsPerEnvironment = 50

	var manifests strings.Builder

	fmt.Fprintf(&manifests, scaledFleet, 0, "misspelt")

	for i := 1; i < fleetsPerEnvironment; i++ {
		fmt.Fprintf(&manifests, scaledFleet, i, "rooms")
	}

	for _, environments := range []int{20, 80, 320} {
		b.Run(fmt.Sprintf("fleets=%d", environments*fleetsPerEnvironment), func(b *testing.B) {
			root := b.TempDir()
			for i := range environments {
				if err := os.WriteFile(filepath.Join(root, fmt.Sprintf("%d.yaml", i)), []byte(manifests.String()), 0o600); err != nil {
					b.Fatal(err)
				}
			}

			for b.Loop() {
				result, err := check.Run(b.Context(), check.Options{Input: deploy.Input{Paths: []string{root}}, Config: &config.Config{}})
				if err != nil {
					b.Fatal(err)
				}

				if len(result.Findings) != environments {
					b.Fatalf("got %d findings, want one in each of %d environments", len(result.Findings), environments)
				}
			}

			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*environments*fleetsPerEnvironment), "µs/fleet")
		})
	}
}
