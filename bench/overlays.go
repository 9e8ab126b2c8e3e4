package main

import (
	"fmt"
	"strings"

	"github.com/fleetvet/fleetvet/bench/fleets"
)

const (
	bases         = 20
	fleetsPerBase = 5
)

// writeOverlays writes bases, and three overlays of each. An overlay's patch gives one Fleet the tier as a label.
func (b *bench) writeOverlays(dir string, count int, tier string) (overlays []string) {
	for base := range count {
		var resources []string

		for i := range fleetsPerBase {
			// Even numbers, so that no Fleet is one of the faulty ones.
			number := 2 * (base*fleetsPerBase + i)
			resources = append(resources, fmt.Sprintf("arena-%d.yaml", number))
			b.write(fmt.Sprintf("%s/bases/%d/%s", dir, base, resources[i]), fleets.YAML(number))
		}

		b.write(fmt.Sprintf("%s/bases/%d/kustomization.yaml", dir, base), []byte("resources: ["+strings.Join(resources, ", ")+"]\n"))

		for _, region := range []string{"eu", "us", "asia"} {
			overlay := fmt.Sprintf("%s/overlays/%s-%d", dir, region, base)
			b.write(overlay+"/kustomization.yaml", fmt.Appendf(nil, overlayTemplate, base, region, 2*base*fleetsPerBase, tier))
			overlays = append(overlays, b.path(overlay))
		}
	}

	return overlays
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

func (b *bench) overlays() error {
	overlays := b.writeOverlays("clean", bases, "gold")
	b.writeOverlays("faulty", bases, "gold+")

	return b.compare(fmt.Sprintf("%d overlays of %d bases with %d Fleets each", len(overlays), bases, fleetsPerBase), min(*rounds, 3),
		check("fleetvet", b.path("clean"), 0),
		job{
			name:  "kustomize | kubeconform, two at a time",
			args:  []string{"xargs", "-P", "2", "-I", "DIR", "sh", "-c", `kustomize build DIR | kubeconform -summary "$@"`, "sh", b.schemas(*crds)},
			stdin: []byte(strings.Join(overlays, "\n")),
			want:  fmt.Sprintf(`^(.*Valid: %d, Invalid: 0, Errors: 0, Skipped: 0\n){%d}$`, fleetsPerBase, len(overlays)),
		},
		check("fleetvet, a fault in each overlay", b.path("faulty"), len(overlays)),
	)
}

func (b *bench) moreOverlays() error {
	of := func(dir string, count int) job {
		return check(fmt.Sprintf("%d overlays", len(b.writeOverlays(dir, count, "gold"))), b.path(dir), 0)
	}

	return b.compare("Ten times the overlays", 1, of("few", bases), of("many", 10*bases).aiming(tenfold))
}
