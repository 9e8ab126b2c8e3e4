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

// The library that validates CRDs here is newer than the server, and stricter.
func TestWhatANewerLibraryRefusesAgreesWithTheAPIServer(t *testing.T) {
	t.Parallel()

	c := startCluster(t)
	define := func(kind, spec string) string {
		return corpus.CRD("games.example", kind, "\n    schema: {openAPIV3Schema: {type: object, properties: {spec: "+spec+"}}}\n")
	}
	bounded := define("Bound", `{type: object, properties: {max: {type: integer, maximum: 10.5, default: 10}, min: {type: integer, minimum: 1.5},
      below: {type: integer, maximum: 10.5, exclusiveMaximum: true}, step: {type: integer, multipleOf: 2.5}, half: {type: integer, multipleOf: 0.5}}}`)

	for _, args := range [][]string{{"create", "-f", "-"}, {"wait", "--for=condition=Established", "--timeout=2m", "-f", "-"}} {
		if ended := c.kubectl(t, bounded, args...); ended.code != 0 {
			t.Fatal(ended.stderr)
		}
	}

	texts := []string{bounded}
	for _, spec := range []string{"max: 10", "max: 11", "min: 1", "min: 0", "below: 9", "below: 10", "step: 4", "step: 5", "half: 1"} {
		texts = append(texts, "{apiVersion: games.example/v1, kind: Bound, metadata: {name: a}, spec: {"+spec+"}}")
	}

	const pattern = "'^([0-9]{1,5}(h|m|s)){1,3}$'"
	for i, rule := range []string{
		"matches(self, " + pattern + ")", "[self].all(s, !matches(s, " + pattern + "))", "self.matches(" + pattern + ")",
		"matches(self, 'a') && self.matches(" + pattern + ")", "matches(self, 1)",
	} {
		texts = append(texts, define(fmt.Sprint("Rule", i), `{type: array, maxItems: 64, items: {type: string, x-kubernetes-validations: [{rule: "`+rule+`"}]}}`))
	}

	objects := make([]*unstructured.Unstructured, len(texts))
	for i, text := range texts {
		objects[i] = &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte(text), &objects[i].Object); err != nil {
			t.Fatal(err)
		}
	}

	server := newDryRunner(t, c)

	for i, report := range checkObjects(t, objects) {
		var refusal error
		if i > 0 {
			_, refusal = server.create(t, objects[i])
		}

		if (refusal != nil) != (len(report.Failures) > 0) {
			t.Errorf("%s\nthe API server: %v\nfleetvet: %v", texts[i], refusal, report.Failures)
		}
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
