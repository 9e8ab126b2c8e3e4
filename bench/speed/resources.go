package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/fleetvet/fleetvet/bench/fleets"
	"github.com/fleetvet/fleetvet/bench/schemas"
	"github.com/fleetvet/fleetvet/internal/corpus"
)

const ladderCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ladders.games.example}
spec:
  group: games.example
  names: {kind: Ladder, plural: ladders}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [mode]
            properties:
              mode: {type: string, enum: [ranked, casual]}
              season: {type: integer, minimum: 1}
              tiers:
                type: array
                items:
                  type: object
                  properties:
                    name: {type: string, pattern: "^[a-z]+$"}
                    minRating: {type: integer}
                    reward: {type: string, maxLength: 40}
`

const ladder = `apiVersion: games.example/v1
kind: Ladder
metadata:
  name: ladder-%[1]d
  namespace: games
  labels: {team: arena}
spec:
  mode: ranked
  season: %[1]d
  tiers:
  - {name: bronze, minRating: 0, reward: banner}
  - {name: silver, minRating: 1%[1]d, reward: emote}
  - {name: gold, minRating: 2%[1]d, reward: skin}
`

func (b bench) customResources() error {
	dir, crd := b.path("ladders"), b.path("ladder-crd.yaml")

	err := corpus.Write(crd, []byte(ladderCRD))
	for i := range b.count {
		err = errors.Join(err, corpus.Write(fileOf(dir, "ladder", i), fmt.Appendf(nil, ladder, i+1)))
	}

	schemaFlags, errSchemas := schemas.Write(crd, b.dir)
	if err := errors.Join(err, errSchemas); err != nil {
		return err
	}

	return compare(fmt.Sprintf("%d custom resources with their CRD", b.count), b.rounds,
		job{name: "fleetvet", args: []string{b.fleetvet, "check", crd, dir}, want: `^0 errors and 0 warnings in .* files\n$`},
		b.kubeconform(schemaFlags, dir),
	)
}

// growth times the inputs whose findings all lie in one object or one stream.
func (b bench) growth() error {
	fleet := string(fleets.YAML(0))
	repeated := "---\n" + replicas.ReplaceAllString(fleet, "") + "---\n" + string(autoscalerOf(0)) + "---\n" + string(quotaOf(0))

	for _, shape := range []struct {
		title string
		size  int
		text  func(size int) string
	}{
		{"One Fleet with many misspelt fields", 1000, func(size int) string {
			return strings.Replace(fleet, "            env:\n", "            env:\n"+numbered("            - {name: V%d, vaule: x}\n", size), 1)
		}},
		{"One stream that repeats a Fleet, an autoscaler and a quota", 200, func(size int) string { return strings.Repeat(repeated, size) }},
		{"A ConfigMap with many values like 1.10", 1000, func(size int) string {
			return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n" + numbered("  v%d: 1.10\n", size)
		}},
	} {
		var jobs []job

		for _, size := range []int{shape.size, 4 * shape.size} {
			path := b.path(fmt.Sprint(shape.title, size, ".yaml"))
			if err := corpus.Write(path, []byte(shape.text(size))); err != nil {
				return err
			}

			jobs = append(jobs, job{name: fmt.Sprint(size), args: []string{b.fleetvet, "check", path}, want: `(?m)^\d+ errors? and`})
		}

		if err := compare(shape.title, min(b.rounds, 3), jobs...); err != nil {
			return err
		}
	}

	return nil
}

func numbered(format string, count int) string {
	var lines []byte
	for i := range count {
		lines = fmt.Appendf(lines, format, i)
	}

	return string(lines)
}
