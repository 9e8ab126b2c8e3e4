//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/fleetvet/fleetvet/internal/corpus"
)

var ladderCRD = corpus.CRD("games.example", "Ladder", `
    subresources:
      status: {}
      scale: {specReplicasPath: .spec.shards, statusReplicasPath: .status.shards}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status: {type: object, properties: {shards: {type: integer}}}
          spec:
            type: object
            required: [mode, tiers]
            x-kubernetes-validations:
            - {rule: "!has(self.floor) || self.floor < self.ceiling"}
            properties:
              mode: {type: string, enum: [Solo, Duo], default: Solo}
              shards: {type: integer}
              floor: {type: integer, format: int32}
              ceiling: {type: integer, default: 9007199254740993}
              opens: {type: string, format: date-time, nullable: true}
              decay: {x-kubernetes-int-or-string: true, pattern: '^\d+%$'}
              weights: {type: object, additionalProperties: {type: number, maximum: 1}}
              prize:
                type: object
                oneOf: [{required: [coins]}, {required: [skin]}]
                properties: {coins: {type: integer}, skin: {type: string}}
              tiers:
                type: array
                minItems: 1
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  properties: {name: {type: string, maxLength: 8}, size: {type: integer, minimum: 1}}
`)

const ladder = `
apiVersion: games.example/v1
kind: Ladder
metadata: {name: ranked, labels: {season: winter}}
spec:
  mode: Duo
  shards: 2
  floor: 10
  ceiling: 20
  opens: "2031-01-01T00:00:00Z"
  decay: 5%
  weights: {eu.west/a: 0.5}
  prize: {coins: 100}
  tiers: [{name: gold, size: 10}, {name: silver, size: 100}]
status: {shards: 2}
`

func TestCustomResourcesAgreeWithTheAPIServer(t *testing.T) {
	t.Parallel()

	const mutants = 300

	c := startCluster(t)

	for _, args := range [][]string{{"create", "-f", "-"}, {"wait", "--for=condition=Established", "--timeout=2m", "-f", "-"}} {
		if ended := c.kubectl(t, ladderCRD, args...); ended.code != 0 {
			t.Fatal(ended.stderr)
		}
	}

	var crd, seed unstructured.Unstructured
	if err := errors.Join(yaml.Unmarshal([]byte(ladderCRD), &crd.Object), yaml.Unmarshal([]byte(ladder), &seed.Object)); err != nil {
		t.Fatal(err)
	}

	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // the mutants must be the same in each run
	objects := []*unstructured.Unstructured{&crd, &seed}

	for range mutants {
		mutant := seed.DeepCopy()
		part := []string{"spec", "spec", "spec", "spec", "status", "metadata"}[random.IntN(6)]
		mutant.Object[part] = withOneMistake(random, mutant.Object[part])
		objects = append(objects, mutant)
	}

	reports, server, refused := checkObjects(t, objects), newDryRunner(t, c), 0
	if len(reports[0].Failures) > 0 {
		t.Errorf("the API server accepts the CRD, and fleetvet says %v", reports[0].Failures)
	}

	for i := 1; i < len(objects); i++ {
		_, refusal := server.create(t, objects[i])
		if refusal != nil {
			refused++
		}

		if (refusal != nil) != (len(reports[i].Failures) > 0) {
			t.Errorf("%s\nthe API server: %v\nfleetvet: %v", asJSON(objects[i].Object), refusal, reports[i].Failures)
		}
	}

	if refused < mutants/4 || refused > mutants*9/10 {
		t.Errorf("the API server refused %d of %d, so the mutants test little", refused, mutants)
	}
}

// withOneMistake replaces, removes, misspells or repeats one value at or below this one.
func withOneMistake(random *rand.Rand, value any) any {
	switch value := value.(type) {
	case map[string]any:
		key := slices.Sorted(maps.Keys(value))[random.IntN(len(value))]

		switch random.IntN(8) {
		case 0:
			delete(value, key)
		case 1:
			value[key+"s"] = value[key]
		default:
			value[key] = withOneMistake(random, value[key])
		}

		return value
	case []any:
		i := random.IntN(len(value))
		if random.IntN(4) == 0 {
			return append(value, runtime.DeepCopyJSONValue(value[i]))
		}

		value[i] = withOneMistake(random, value[i])

		return value
	default:
		others := []any{
			nil, true, int64(-1), int64(0), int64(15), int64(1 << 31), 1.5, "", "Solo", "50%",
			strings.Repeat("a", 9), strings.ToUpper(fmt.Sprint(value)),
			[]any{},
			map[string]any{},
		}

		return others[random.IntN(len(others))]
	}
}
