package main

import "fmt"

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

func (b *bench) customResources() error {
	dir, crd := b.path("ladders"), b.write("ladder-crd.yaml", []byte(ladderCRD))
	for i := range *fleetCount {
		b.write(fileOf("ladders", "ladder", i), fmt.Appendf(nil, ladder, i+1))
	}

	return b.compare(fmt.Sprintf("%d custom resources with their CRD", *fleetCount), *rounds,
		b.kubeconform(crd, dir),
		job{name: "fleetvet", args: []string{*fleetvet, "check", crd, dir}, want: fmt.Sprintf(`^0 errors and 0 warnings in .*\nchecked: %d of`, *fleetCount)}.aiming(1),
	)
}
