package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/bench/fleets"
	"github.com/fleetvet/fleetvet/bench/schemas"
	"github.com/fleetvet/fleetvet/internal/corpus"
)

const (
	bases         = 20
	fleetsPerBase = 5
)

// writeOverlays writes bases, and three overlays of each. A faulty overlay has a patch with a bad label.
func writeOverlays(dir string, count int, isFaulty bool) (overlays []string, err error) {
	contents := map[string]string{}

	for base := range count {
		var resources []string

		for i := range fleetsPerBase {
			// Even numbers, so that no Fleet is one of the faulty ones.
			number := 2 * (base*fleetsPerBase + i)
			resources = append(resources, fmt.Sprintf("arena-%d.yaml", number))
			contents[fmt.Sprintf("bases/%d/%s", base, resources[i])] = string(fleets.YAML(number))
		}

		contents[fmt.Sprintf("bases/%d/kustomization.yaml", base)] = "resources: [" + strings.Join(resources, ", ") + "]\n"

		for _, region := range []string{"eu", "us", "asia"} {
			overlay, tier := fmt.Sprintf("overlays/%s-%d", region, base), "gold"
			if isFaulty {
				tier = "gold+"
			}

			contents[overlay+"/kustomization.yaml"] = fmt.Sprintf(overlayTemplate, base, region, 2*base*fleetsPerBase, tier)
			overlays = append(overlays, filepath.Join(dir, overlay))
		}
	}

	for name, text := range contents {
		err = errors.Join(err, corpus.Write(filepath.Join(dir, name), []byte(text)))
	}

	return overlays, err
}

const overlayTemplate = `resources: [../../bases/%[1]d]
namePrefix: %[2]s-
labels:
- pairs: {region: %[2]s}
patches:
- target: {kind: Fleet, name: arena-%[3]d}
  patch: |
    apiVersion: agones.dev/v1
    kind: Fleet
    metadata: {name: any}
    spec:
      template:
        metadata:
          labels: {tier: %[4]s}
`

func (b bench) overlays() error {
	schemaFlags, err := schemas.Write(b.crds, b.dir)
	if err != nil {
		return err
	}

	overlays, err := writeOverlays(b.path("clean"), bases, false)
	_, errFaulty := writeOverlays(b.path("faulty"), bases, true)

	if err := errors.Join(err, errFaulty, os.WriteFile(b.path("overlays.txt"), []byte(strings.Join(overlays, "\n")), 0o644)); err != nil {
		return err
	}

	pipeline := []string{"xargs", "-P", "2", "-I", "DIR", "sh", "-c", `kustomize build DIR | kubeconform -summary "$@"`, "sh"}

	return compare(fmt.Sprintf("%d overlays of %d bases with %d Fleets each", len(overlays), bases, fleetsPerBase), min(b.rounds, 3),
		b.check("fleetvet", b.path("clean"), 0),
		job{
			name: "kustomize | kubeconform, two at a time", args: slices.Concat(pipeline, schemaFlags), stdin: b.path("overlays.txt"),
			want: fmt.Sprintf(`^(.*Valid: %d, Invalid: 0, Errors: 0, Skipped: 0\n){%d}$`, fleetsPerBase, len(overlays)),
		},
		b.check("fleetvet, a fault in each overlay", b.path("faulty"), len(overlays)),
	)
}

func (b bench) manyOverlays() error {
	var jobs []job

	for _, count := range []int{bases, 10 * bases} {
		dir := b.path(fmt.Sprint("overlays", count))

		overlays, err := writeOverlays(dir, count, false)
		if err != nil {
			return err
		}

		jobs = append(jobs, b.check(fmt.Sprintf("%d overlays", len(overlays)), dir, 0))
	}

	return compare("Ten times the overlays", 1, jobs...)
}
