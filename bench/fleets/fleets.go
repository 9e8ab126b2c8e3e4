// Package fleets generates the benchmarks' input: distinct, realistic Fleets.
package fleets

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// FaultEvery is how many Fleets there are to each faulty one.
const FaultEvery = 50

// perNamespace is how many Fleets share one, so that more Fleets are more of the same input.
const perNamespace = 250

// IsFaulty reports whether the Fleet with this number has an error. The others have no finding at all.
func IsFaulty(number int) bool { return number%FaultEvery == FaultEvery-1 }

// template is ordinary YAML, with a comment that is not ASCII and a block scalar.
const template = `# Zürich — owned by team %[3]d
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: %[1]s
  namespace: games-%[2]d
  labels:
    team: team-%[3]d
  annotations:
    description: |
      The %[5]s arena.
      Scaled down at night.
spec:
  replicas: %[4]d
  scheduling: Packed
  template:
    metadata:
      labels:
        mode: %[5]s
        build: %[6]s
    spec:
      container: game
      ports:
      - name: game
        portPolicy: Dynamic
        containerPort: %[7]d
      - name: query
        protocol: TCP
        containerPort: %[8]d
      counters:
        players:
          count: 0
          capacity: %[9]d
      template:
        spec:
          containers:
          - name: game
            image: registry.example/%[1]s:1.%[10]d.0
            env:
            - name: MAP
              value: map-%[11]d
            - name: TICK_RATE
              value: "%[12]d"
            resources:
              requests:
                cpu: %[13]dm
                memory: %[14]dMi
              limits:
                cpu: %[15]dm
                memory: %[14]dMi
          - name: %[16]s
            image: registry.example/metrics:2.%[17]d.1
            resources:
              requests:
                cpu: %[18]dm
                memory: %[19]dMi
`

// YAML returns the Fleet with this number, of about 1.3 KB. Its name, images,
// ports, counter and resources are drawn afresh, always the same for one number.
func YAML(number int) []byte {
	random := rand.New(rand.NewPCG(uint64(number), 0))
	between := func(low, high int) int { return low + random.IntN(high-low+1) }

	build, sidecar := fmt.Sprintf("b%x", random.Uint32()), "metrics"
	capacity, port, cpu := int64(between(2, 5000)), between(10000, 30000), between(100, 4000)

	if IsFaulty(number) {
		switch number / FaultEvery % 4 {
		case 0:
			build = strings.Repeat("b", 64)
		case 1:
			capacity = 9007199254740993
		case 2:
			port = 65535
		case 3:
			sidecar = "Metrics"
		}
	}

	return fmt.Appendf(nil, template,
		fmt.Sprintf("arena-%d", number), number/perNamespace, between(1, 200), between(1, 300),
		[]string{"ranked", "casual", "custom"}[random.IntN(3)], build, port, port+1, capacity,
		between(0, 99), between(1, 9999), between(20, 128), cpu, between(128, 8192), 2*cpu,
		sidecar, between(0, 30), between(10, 100), between(16, 128))
}
