package main

import (
	"bytes"
	"fmt"
	"regexp"

	"github.com/fleetvet/fleetvet/bench/fleets"
)

func (b *bench) oneFleet() error {
	fleet := b.write("fleet.yaml", fleets.YAML(0))

	return b.compare("One Fleet", 1+2*(*rounds),
		job{name: "fleetvet version", args: []string{*fleetvet, "version"}, want: "^fleetvet "},
		check("fleetvet check", fleet, 0).aiming(1.5),
		job{name: "conftest, portable edition", args: []string{"conftest", "test", "-p", b.portableEdition(), fleet}, want: ` 0 failures`},
	)
}

func (b *bench) manyFleets() error {
	faults := *fleetCount / fleets.FaultEvery
	stream, list := check("fleetvet, one stream on standard input", "-", faults), []byte("apiVersion: v1\nitems:\n")

	for i := range *fleetCount {
		fleet := fleets.YAML(i)
		b.write(fileOf("files", "fleet", i), fleet)
		stream.stdin = fmt.Appendf(stream.stdin, "---\n%s", fleet)
		list = fmt.Appendf(list, "- %s\n", bytes.ReplaceAll(bytes.TrimSpace(fleet), []byte("\n"), []byte("\n  ")))
	}

	return b.compare(fmt.Sprintf("%d Fleets", *fleetCount), *rounds,
		b.kubeconform(*crds, b.path("files")),
		check("fleetvet, a file each", b.path("files"), faults).aiming(0.7),
		stream,
		check("fleetvet, one List", b.write("list.yaml", append(list, "kind: List\n"...)), faults),
	)
}

func (b *bench) eval() error {
	const count = 1000

	var stream []byte
	for i := range count {
		stream = fmt.Appendf(stream, "---\n%s", fleets.YAML(i))
	}

	file, faults := b.write("fleets.yaml", stream), count/fleets.FaultEvery

	return b.compare(fmt.Sprintf("%d Fleets under eval", count), *rounds,
		check("fleetvet check", file, faults),
		job{
			name: "fleetvet eval data.fleetvet.findings", args: []string{*fleetvet, "eval", "-i", file, "data.fleetvet.findings"},
			want: fmt.Sprintf(`(?s)("severity": "error".*){%d}`, faults),
		}.aiming(3),
	)
}

func (b *bench) moreFleets() error {
	return b.compare("Ten times the Fleets, with autoscalers, allocations and quotas among them", 1,
		b.withReferrers(*fleetCount), b.withReferrers(*fleetCount*10).aiming(tenfold))
}

// withReferrers gives the rules across objects something to do: an autoscaler
// for every tenth Fleet, an allocation for every hundredth, a quota for every thousandth.
func (b *bench) withReferrers(count int) job {
	dir := fmt.Sprint(count)

	for i := range count {
		fleet := fleets.YAML(i)

		if i%10 == 0 {
			// The autoscaler owns the number of replicas.
			fleet = replicas.ReplaceAll(fleet, nil)
			b.write(fileOf(dir, "autoscaler", i), referrer(autoscaler, i))
		}

		if i%100 == 0 {
			b.write(fileOf(dir, "allocation", i), referrer(allocation, i))
		}

		if i%1000 == 0 {
			b.write(fileOf(dir, "quota", i), referrer(quota, i))
		}

		b.write(fileOf(dir, "fleet", i), fleet)
	}

	return check(dir+" Fleets", b.path(dir), count/fleets.FaultEvery)
}

const filesPerFolder = 1000

func fileOf(dir, kind string, number int) string {
	return fmt.Sprintf("%s/group-%d/%s-%d.yaml", dir, number/filesPerFolder, kind, number)
}

var (
	replicas         = regexp.MustCompile(`  replicas: .*\n`)
	nameAndNamespace = regexp.MustCompile(`  name: .*\n  namespace: .*\n`)
)

// referrer fills a template with the name and namespace of a Fleet, and with its number.
func referrer(template string, number int) []byte {
	return fmt.Appendf(nil, template, nameAndNamespace.Find(fleets.YAML(number)), number)
}

const autoscaler = `apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
%sspec:
  fleetName: arena-%d
  policy:
    type: Counter
    counter: {key: players, bufferSize: 5, maxCapacity: 10000000}
`

const allocation = `apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
metadata:
%sspec:
  selectors:
  - matchLabels: {agones.dev/fleet: arena-%d}
`

const quota = "apiVersion: v1\nkind: ResourceQuota\nmetadata:\n%[1]sspec:\n  hard: {pods: 100M}\n"
